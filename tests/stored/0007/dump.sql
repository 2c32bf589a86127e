BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0007');
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('d3b1eb34-f980-4456-91d1-de5f6ad1c6e7','1',1799073611000,1799073611000,'sheetmate');
CREATE TABLE cards (
	conversation TEXT NOT NULL, 
	card TEXT NOT NULL, 
	message TEXT NOT NULL, 
	PRIMARY KEY (conversation, card)
);
INSERT INTO "cards" VALUES('teams:a:stored','card-1','c240f8c6fb9e64964a48a90c42a4603c');
CREATE TABLE conversations (
	"key" TEXT NOT NULL, 
	epoch INTEGER NOT NULL, 
	seen JSON NOT NULL, options TEXT DEFAULT '{}' NOT NULL, waiting TEXT DEFAULT '[]' NOT NULL, revision INTEGER DEFAULT '0' NOT NULL, team TEXT DEFAULT '' NOT NULL, touched FLOAT, 
	PRIMARY KEY ("key")
);
INSERT INTO "conversations" VALUES('teams:a:stored',0,'["91dabf3648f1ba86869cd47019c05d8c"]','{"persona":"","approve":false,"told_blind":[],"was_shut_out":false}','[]',3,'',1.79907361466079378123e+09);
CREATE TABLE dbos_migrations (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO "dbos_migrations" VALUES(142);
CREATE TABLE "durable_object_state" (
    "application_name" TEXT NOT NULL,
    "object_name" TEXT NOT NULL,
    "object_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "serialization" TEXT,
    "updated_at" INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY ("application_name", "object_name", "object_id", "key")
);
CREATE TABLE events (
	position INTEGER NOT NULL, 
	at FLOAT NOT NULL, 
	person TEXT NOT NULL, 
	member TEXT NOT NULL, 
	action TEXT NOT NULL, 
	conversation TEXT NOT NULL, 
	turn TEXT NOT NULL, 
	tokens INTEGER NOT NULL, 
	PRIMARY KEY (position)
);
INSERT INTO "events" VALUES(1,1.79907361380716562275e+09,'user-a','8fe88b46ec2f335c53d50553dccf33ab','attached','teams:a:stored','c240f8c6fb9e64964a48a90c42a4603c',0);
INSERT INTO "events" VALUES(2,1.79907361380716562275e+09,'user-a','8fe88b46ec2f335c53d50553dccf33ab','asked','teams:a:stored','c240f8c6fb9e64964a48a90c42a4603c',879);
INSERT INTO "events" VALUES(3,1.79907361428504705431e+09,'user-a','8fe88b46ec2f335c53d50553dccf33ab','saved','teams:a:stored','8258fbc3f97f0e17dca9f506fd0985c0',0);
INSERT INTO "events" VALUES(4,1.79907361468256258964e+09,'user-a','8fe88b46ec2f335c53d50553dccf33ab','saved','teams:a:stored','b1781f93c2e7b200e85d14421893af49',0);
CREATE TABLE "external_objects" (
    "object_key" TEXT NOT NULL,
    "store_id" TEXT NOT NULL,
    "workflow_uuid" TEXT NOT NULL,
    "created_at" INTEGER NOT NULL,
    PRIMARY KEY ("store_id", "object_key")
);
CREATE TABLE feedback (
	conversation TEXT NOT NULL, 
	card TEXT NOT NULL, 
	member TEXT NOT NULL, 
	given FLOAT NOT NULL, 
	reaction TEXT NOT NULL, 
	comment TEXT NOT NULL, 
	question TEXT NOT NULL, 
	answer TEXT NOT NULL, 
	code TEXT NOT NULL, 
	PRIMARY KEY (conversation, card, member)
);
CREATE TABLE files (
	conversation TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	stored_as TEXT NOT NULL, 
	contents TEXT NOT NULL, 
	PRIMARY KEY (conversation, number), 
	FOREIGN KEY(conversation) REFERENCES conversations ("key")
);
INSERT INTO "files" VALUES('teams:a:stored',0,'sales.csv','a9c2172e7ddb420394d9e1bced8601de.arrow','{"name":"sales.csv","tables":[{"name":"sales.csv","row_count":6,"columns":[{"name":"date","type":"date","unit":"","missing":0,"distinct":null,"minimum":"2026-01-05","maximum":"2026-03-23","mean":null,"common":[]},{"name":"region","type":"text","unit":"","missing":0,"distinct":3,"minimum":null,"maximum":null,"mean":null,"common":["North","South","West"]},{"name":"units","type":"integer","unit":"","missing":0,"distinct":null,"minimum":1,"maximum":9,"mean":3.3333333333333335,"common":[]},{"name":"revenue","type":"number","unit":"","missing":0,"distinct":null,"minimum":99.5,"maximum":3100.0,"mean":1191.8333333333333,"common":[]}],"rows":[["2026-01-05","North",3,1200.5],["2026-01-19","South",1,450.0],["2026-02-02","North",2,800.25]],"notes":[],"other_headers":{"header row 2":"2026-01-05 | North | 3 | 1200…","no header":""},"span":{"start":0,"size":1514},"set_aside":null,"order":[]}],"main":"sales.csv","members":[],"notes":[],"unread":[],"choices":{},"digest":"8a17c128eab73c3dbe5d6b246c87f316","is_main_chosen":false,"is_kept":false,"is_earlier":false}');
CREATE TABLE inbox (
	position INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	conversation TEXT NOT NULL, 
	received FLOAT NOT NULL, 
	payload TEXT, 
	attachments TEXT, 
	placeholder TEXT, person TEXT DEFAULT '' NOT NULL, team TEXT DEFAULT '' NOT NULL, echo TEXT, intake_by TEXT, refusal TEXT, tries INTEGER DEFAULT '0' NOT NULL, failed TEXT, 
	PRIMARY KEY (position), 
	UNIQUE ("key")
);
INSERT INTO "inbox" VALUES(1,'c240f8c6fb9e64964a48a90c42a4603c','teams:a:stored',1.79907361199300932881e+09,NULL,NULL,'card-1','user-a','',NULL,NULL,NULL,1,NULL);
INSERT INTO "inbox" VALUES(2,'8258fbc3f97f0e17dca9f506fd0985c0','teams:a:stored',1.79907361389425802231e+09,NULL,NULL,'card-2','user-a','',NULL,NULL,NULL,1,NULL);
INSERT INTO "inbox" VALUES(3,'b1781f93c2e7b200e85d14421893af49','teams:a:stored',1.79907361434346485138e+09,NULL,NULL,'card-3','user-a','',NULL,NULL,NULL,1,NULL);
INSERT INTO "inbox" VALUES(4,'cdb6514eb010ef51c18a2a97ef169059','teams:a:stored',1.79907361477023768426e+09,'{"type": "message", "id": "1800000000003", "channelId": "msteams", "serviceUrl": "https://smba.trafficmanager.net/emea/", "localTimestamp": "2026-12-01T23:30:00.123-08:00", "from": {"id": "29:Member A", "name": "Member A", "aadObjectId": "user-A"}, "recipient": {"id": "28:0a0a0a0a-1111-4111-8111-000000000001", "name": "Sheetmate"}, "conversation": {"id": "a:stored", "conversationType": "personal", "tenantId": "0b0b0b0b-2222-4222-8222-000000000002"}, "channelData": {"tenant": {"id": "0b0b0b0b-2222-4222-8222-000000000002"}}, "entities": [{"type": "clientInfo", "locale": "en-GB"}], "text": "once more?", "attachments": [{"contentType": "text/html", "content": "<p>once more?</p>"}]}','[]','card-4','user-a','',NULL,NULL,NULL,1,NULL);
INSERT INTO "inbox" VALUES(5,'67f80ffe2807bb4fcd254f0116ef319c','teams:a:stored',1.79907361504660511016e+09,'{"type": "message", "id": "1800000000004", "channelId": "msteams", "serviceUrl": "https://smba.trafficmanager.net/emea/", "localTimestamp": "2026-12-01T23:30:00.123-08:00", "from": {"id": "29:Member A", "name": "Member A", "aadObjectId": "user-A"}, "recipient": {"id": "28:0a0a0a0a-1111-4111-8111-000000000001", "name": "Sheetmate"}, "conversation": {"id": "a:stored", "conversationType": "personal", "tenantId": "0b0b0b0b-2222-4222-8222-000000000002"}, "channelData": {"tenant": {"id": "0b0b0b0b-2222-4222-8222-000000000002"}}, "entities": [{"type": "clientInfo", "locale": "en-GB"}], "text": "", "attachments": [{"contentType": "application/vnd.microsoft.teams.file.download.info", "name": "more.csv", "content": {"downloadUrl": "https://tenant-my.sharepoint.com/personal/member_a/_layouts/15/download.aspx?UniqueId=1bd256a823a94b9199cf2c2edd6df839&tempauth=v1.signed%2Fcanary%3A%7E"}}, {"contentType": "text/html", "content": "<p></p>"}]}','[{"ref":"6e558cb148964f15d3b885743c1e4379","name":"more.csv","content":"/data/downloads/67f80ffe2807bb4fcd254f0116ef319c/6e558cb148964f15d3b885743c1e4379"}]','card-5','user-a','',NULL,NULL,NULL,0,NULL);
CREATE TABLE links (
	token TEXT NOT NULL, 
	conversation TEXT NOT NULL, 
	purpose TEXT NOT NULL, 
	about TEXT NOT NULL, 
	language TEXT NOT NULL, 
	expires FLOAT NOT NULL, person TEXT DEFAULT '' NOT NULL, 
	PRIMARY KEY (token)
);
CREATE TABLE notifications (
    message_uuid TEXT NOT NULL DEFAULT (hex(randomblob(16))) PRIMARY KEY,
    destination_uuid TEXT NOT NULL,
    topic TEXT,
    message TEXT NOT NULL,
    created_at_epoch_ms INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000), "serialization" TEXT DEFAULT NULL, "consumed" BOOLEAN NOT NULL DEFAULT FALSE, consumed_by_function_id INTEGER,
    FOREIGN KEY (destination_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE "operation_outputs" (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    function_name TEXT NOT NULL DEFAULT '',
    output TEXT,
    error TEXT,
    child_workflow_id TEXT,
    started_at_epoch_ms INTEGER,
    completed_at_epoch_ms INTEGER,
    serialization TEXT,
    application_name TEXT DEFAULT NULL,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY (workflow_uuid, function_id)
);
CREATE TABLE queues (
    queue_id TEXT PRIMARY KEY DEFAULT (hex(randomblob(16))),
    name TEXT NOT NULL UNIQUE,
    concurrency INTEGER,
    worker_concurrency INTEGER,
    rate_limit_max INTEGER,
    rate_limit_period_sec REAL,
    priority_enabled BOOLEAN NOT NULL DEFAULT FALSE,
    partition_queue BOOLEAN NOT NULL DEFAULT FALSE,
    polling_interval_sec REAL NOT NULL DEFAULT 1.0,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL, "partition_concurrency" INTEGER DEFAULT NULL, "partition_worker_concurrency" INTEGER DEFAULT NULL, "partition_rate_limit_max" INTEGER DEFAULT NULL, "partition_rate_limit_period_sec" REAL DEFAULT NULL);
INSERT INTO "queues" VALUES('7DB68E50426E3E6440E5544A6FC5A9CC','turns',NULL,64,NULL,NULL,1,1,0.1,1799073611000,1799073611633,'sheetmate',1,NULL,NULL,NULL);
CREATE TABLE replicas (
	id TEXT NOT NULL, 
	beats BIGINT NOT NULL, 
	setup TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "replicas" VALUES('ad850f0875d942a1b8cd3e1d6db83551',5,'7bf85314c7d2da7a450b611bcd065373');
CREATE TABLE replies (
	message TEXT NOT NULL, 
	conversation TEXT NOT NULL, 
	reply TEXT NOT NULL, number INTEGER DEFAULT '0' NOT NULL, 
	PRIMARY KEY (message), 
	FOREIGN KEY(conversation) REFERENCES conversations ("key")
);
INSERT INTO "replies" VALUES('c240f8c6fb9e64964a48a90c42a4603c','teams:a:stored','{"question":"total?","asker":"Member A","command":"","attached":["sales.csv"],"language":"en","problems":[],"said":[],"answer":{"text":"The total is 7,151.00.","value":7151.0,"unit":"","table":null,"charts":[],"code":"answer(f\"The total is {df.revenue.sum():,.2f}.\", value=df.revenue.sum())","sources":[{"name":"sales.csv","version":"a9c2172e7ddb420394d9e1bced8601de","row_count":6}],"workings":{"selections":[{"tables":["sales.csv"],"row_count":6,"conditions":[],"steps":[{"how":"sum","subject":{"column":"revenue","part":"","is_adjusted":false},"by":[]}],"blanks":{}}],"later":[],"then":[]},"behind":null,"cautions":[],"recipe":{"runs":["answer(f\"The total is {df.revenue.sum():,.2f}.\", value=df.revenue.sum())"],"now":"2026-12-01T12:00:00-08:00","inputs":[{"name":"sales.csv","version":"a9c2172e7ddb420394d9e1bced8601de","digest":"8a17c128eab73c3dbe5d6b246c87f316","choices":{},"is_kept":false,"is_earlier":false}],"main":"sales.csv","needs":[{"table":"sales.csv","order":["date","region","units","revenue"],"types":{"revenue":"number"},"listed":[],"days":["2026-01-05","2026-03-23"]}],"kept":[]}},"proposal":null,"files":[{"name":"sales.csv","tables":[{"name":"sales.csv","row_count":6,"columns":[{"name":"date","type":"date","unit":"","missing":0,"distinct":null,"minimum":"2026-01-05","maximum":"2026-03-23","mean":null,"common":[]},{"name":"region","type":"text","unit":"","missing":0,"distinct":3,"minimum":null,"maximum":null,"mean":null,"common":["North","South","West"]},{"name":"units","type":"integer","unit":"","missing":0,"distinct":null,"minimum":1,"maximum":9,"mean":3.3333333333333335,"common":[]},{"name":"revenue","type":"number","unit":"","missing":0,"distinct":null,"minimum":99.5,"maximum":3100.0,"mean":1191.8333333333333,"common":[]}],"rows":[["2026-01-05","North",3,1200.5],["2026-01-19","South",1,450.0],["2026-02-02","North",2,800.25]],"notes":[],"other_headers":{"header row 2":"2026-01-05 | North | 3 | 1200…","no header":""},"span":{"start":0,"size":1514},"set_aside":null,"order":[]}],"main":"sales.csv","members":[],"notes":[],"unread":[]}],"notes":[],"last_question":"","meant":[],"parting":"","offers":["follow_up"],"ideas":[{"key":"idea_by_group","params":{"group":"region"}},{"key":"idea_by_month","params":{}}],"items":[],"form":null,"followed_by":[],"script":"","downloads":[],"downloads_of":"","epoch":0,"again":null,"model_calls":1}',0);
INSERT INTO "replies" VALUES('8258fbc3f97f0e17dca9f506fd0985c0','teams:a:stored','{"question":"","asker":"","command":"remember Revenue means the amount column","attached":[],"language":"en","problems":[],"said":[{"key":"term_kept","params":{"text":"Revenue means the amount column"}}],"answer":null,"proposal":null,"files":[],"notes":[],"last_question":"","meant":[],"parting":"","offers":[],"ideas":[],"items":[],"form":null,"followed_by":[],"script":"","downloads":[],"downloads_of":"","epoch":0,"again":null,"model_calls":0}',1);
INSERT INTO "replies" VALUES('b1781f93c2e7b200e85d14421893af49','teams:a:stored','{"question":"","asker":"","command":"save monthly","attached":[],"language":"en","problems":[],"said":[{"key":"was_saved","params":{"name":"monthly","count":1}},{"key":"untick","params":{}}],"answer":null,"proposal":null,"files":[],"notes":[],"last_question":"","meant":[],"parting":"","offers":[],"ideas":[],"items":[],"form":{"ticks":{"1":"total?"},"boxes":{},"small_print":{"key":"what_is_saved","params":{}},"act":{"title":{"key":"update","params":{}},"words":"save monthly","act":"update","about":"b1781f93c2e7b200e85d14421893af49"}},"followed_by":[],"script":"","downloads":[],"downloads_of":"","epoch":0,"again":null,"model_calls":0}',2);
CREATE TABLE shared (
	place TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	team TEXT NOT NULL, 
	added FLOAT NOT NULL, 
	contents TEXT NOT NULL, 
	PRIMARY KEY (place, kind, name)
);
INSERT INTO "shared" VALUES('teams:a:stored','term','6cea27d651bc9c8b6325523d5b3115f8','',1.7990736142601072788e+09,'{"id":"8258fbc3f97f0e17dca9f506fd0985c0","name":"Revenue means the amount column","by":"Member A","day":"2026-12-01"}');
INSERT INTO "shared" VALUES('teams:a:stored','analysis','4565869e34cf005b36b0d59b7f874197','',1.79907361462442326547e+09,'{"id":"b1781f93c2e7b200e85d14421893af49","name":"monthly","by":"Member A","day":"2026-12-01","member":"8fe88b46ec2f335c53d50553dccf33ab","plan":{"files":[{"number":1,"name":"sales.csv","digest":"8a17c128eab73c3dbe5d6b246c87f316","optional":false,"same_as":null}],"cells":[{"number":1,"question":"total?","terms":[],"today":null,"sees":[{"file":1,"choices":{},"earlier":false}],"main":"sales.csv","needs":[{"table":"sales.csv","order":["date","region","units","revenue"],"types":{"revenue":"number"},"listed":[],"days":["2026-01-05","2026-03-23"]}],"without":[],"copied":[],"left_behind":[],"must_be_gone":[],"was":[{"text":"The total is 7,151.00.","highest":"","rows":null,"value":7151.0,"day":"2026-12-01","source":"sales.csv","key":"10111e1fb5da"}],"runs":["answer(f\"The total is {df.revenue.sum():,.2f}.\", value=df.revenue.sum())"]}]},"last":[]}');
CREATE TABLE streams (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    "offset" INTEGER NOT NULL, function_id INTEGER NOT NULL DEFAULT 0, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key, "offset"),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE turns (
	conversation TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	sender TEXT NOT NULL, 
	day DATE NOT NULL, 
	question TEXT NOT NULL, 
	recap TEXT NOT NULL, zone TEXT DEFAULT '' NOT NULL, versions TEXT DEFAULT '' NOT NULL, is_free BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (conversation, number), 
	FOREIGN KEY(conversation) REFERENCES conversations ("key")
);
INSERT INTO "turns" VALUES('teams:a:stored',0,'Member A','2026-12-01','total?','```python
answer(f"The total is {df.revenue.sum():,.2f}.", value=df.revenue.sum())
```
Result from ["sales.csv"]:
The total is 7,151.00.
7151.0','UTC-08:00','a9c2172e7ddb420394d9e1bced8601de',0);
CREATE TABLE workflow_events (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events_history (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, function_id, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_input (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    inputs TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_input" VALUES('turn-c240f8c6fb9e64964a48a90c42a4603c','{"namedArgs":{},"positionalArgs":["c240f8c6fb9e64964a48a90c42a4603c"]}',1799073612000);
INSERT INTO "workflow_input" VALUES('turn-8258fbc3f97f0e17dca9f506fd0985c0','{"namedArgs":{},"positionalArgs":["8258fbc3f97f0e17dca9f506fd0985c0"]}',1799073613000);
INSERT INTO "workflow_input" VALUES('turn-b1781f93c2e7b200e85d14421893af49','{"namedArgs":{},"positionalArgs":["b1781f93c2e7b200e85d14421893af49"]}',1799073614000);
INSERT INTO "workflow_input" VALUES('turn-cdb6514eb010ef51c18a2a97ef169059','{"namedArgs":{},"positionalArgs":["cdb6514eb010ef51c18a2a97ef169059"]}',1799073614000);
INSERT INTO "workflow_input" VALUES('turn-67f80ffe2807bb4fcd254f0116ef319c','{"namedArgs":{},"positionalArgs":["67f80ffe2807bb4fcd254f0116ef319c"]}',1799073615000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('turn-c240f8c6fb9e64964a48a90c42a4603c','null',NULL,1799073614000);
INSERT INTO "workflow_output" VALUES('turn-8258fbc3f97f0e17dca9f506fd0985c0','null',NULL,1799073614000);
INSERT INTO "workflow_output" VALUES('turn-b1781f93c2e7b200e85d14421893af49','null',NULL,1799073614000);
CREATE TABLE workflow_schedules (
    schedule_id TEXT PRIMARY KEY,
    schedule_name TEXT NOT NULL UNIQUE,
    workflow_name TEXT NOT NULL,
    workflow_class_name TEXT,
    schedule TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ACTIVE',
    context TEXT NOT NULL
, "last_fired_at" TEXT DEFAULT NULL, "automatic_backfill" BOOLEAN NOT NULL DEFAULT FALSE, "cron_timezone" TEXT DEFAULT NULL, "queue_name" TEXT DEFAULT NULL, "application_name" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL, "queue_partition_key" TEXT DEFAULT NULL);
CREATE TABLE workflow_status (
    workflow_uuid TEXT PRIMARY KEY,
    status TEXT,
    name TEXT,
    authenticated_user TEXT,
    assumed_role TEXT,
    authenticated_roles TEXT,
    request TEXT,
    output TEXT,
    error TEXT,
    executor_id TEXT,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    application_version TEXT,
    application_id TEXT,
    class_name TEXT DEFAULT NULL,
    config_name TEXT DEFAULT NULL,
    recovery_attempts INTEGER DEFAULT 0,
    queue_name TEXT,
    workflow_timeout_ms INTEGER,
    workflow_deadline_epoch_ms INTEGER,
    inputs TEXT,
    started_at_epoch_ms INTEGER,
    deduplication_id TEXT,
    priority INTEGER NOT NULL DEFAULT 0
, queue_partition_key TEXT, forked_from TEXT, "owner_xid" TEXT DEFAULT NULL, "parent_workflow_id" TEXT DEFAULT NULL, "serialization" TEXT DEFAULT NULL, "delay_until_epoch_ms" BIGINT DEFAULT NULL, "was_forked_from" BOOLEAN NOT NULL DEFAULT FALSE, "rate_limited" BOOLEAN NOT NULL DEFAULT FALSE, "completed_at" BIGINT, "attributes" TEXT, "schedule_name" TEXT, "debounce_deadline_epoch_ms" BIGINT DEFAULT NULL, "is_debounced" BOOLEAN NOT NULL DEFAULT FALSE, "application_name" TEXT DEFAULT NULL, "creator_xid" TEXT DEFAULT NULL, "suspend_key" TEXT DEFAULT NULL, "archive_pending" BOOLEAN DEFAULT NULL, "result_waiter_ids" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL);
INSERT INTO "workflow_status" VALUES('turn-c240f8c6fb9e64964a48a90c42a4603c','SUCCESS','turn',NULL,NULL,NULL,NULL,NULL,NULL,'ad850f0875d942a1b8cd3e1d6db83551',1799073612000,1799073614000,'1','',NULL,NULL,1,'turns',NULL,NULL,NULL,1799073612000,NULL,1,'teams:a:stored',NULL,NULL,NULL,'portable_json',NULL,0,0,1799073614000,'null',NULL,NULL,0,'sheetmate','409e9eb7-5831-4c67-b12c-373fee2101f5',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('turn-8258fbc3f97f0e17dca9f506fd0985c0','SUCCESS','turn',NULL,NULL,NULL,NULL,NULL,NULL,'ad850f0875d942a1b8cd3e1d6db83551',1799073613000,1799073614000,'1','',NULL,NULL,1,'turns',NULL,NULL,NULL,1799073614000,NULL,2,'teams:a:stored',NULL,NULL,NULL,'portable_json',NULL,0,0,1799073614000,'null',NULL,NULL,0,'sheetmate','fb3ed83f-c93f-46d2-981c-42fa7180de74',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('turn-b1781f93c2e7b200e85d14421893af49','SUCCESS','turn',NULL,NULL,NULL,NULL,NULL,NULL,'ad850f0875d942a1b8cd3e1d6db83551',1799073614000,1799073614000,'1','',NULL,NULL,1,'turns',NULL,NULL,NULL,1799073614000,NULL,3,'teams:a:stored',NULL,NULL,NULL,'portable_json',NULL,0,0,1799073614000,'null',NULL,NULL,0,'sheetmate','77043848-d4e7-4ade-a193-dab06f4bbe9c',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('turn-cdb6514eb010ef51c18a2a97ef169059','PENDING','turn',NULL,NULL,NULL,NULL,NULL,NULL,'ad850f0875d942a1b8cd3e1d6db83551',1799073614000,1799073614000,'1','',NULL,NULL,1,'turns',NULL,NULL,NULL,1799073614000,NULL,4,'teams:a:stored',NULL,'bab3ea02-68e9-4ae2-95f8-c0e42f4578a5',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'sheetmate','05adcd29-29b9-4108-85cf-e6965f6cf140',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('turn-67f80ffe2807bb4fcd254f0116ef319c','ENQUEUED','turn',NULL,NULL,NULL,NULL,NULL,NULL,'ad850f0875d942a1b8cd3e1d6db83551',1799073615000,1799073615000,'1','',NULL,NULL,0,'turns',NULL,NULL,NULL,NULL,NULL,5,'teams:a:stored',NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'sheetmate','fcecafaa-f5e1-49e4-abb9-56ed3b94fa1e',NULL,NULL,NULL,NULL,NULL);
CREATE INDEX ix_replies_conversation ON replies (conversation);
CREATE INDEX ix_links_expires ON links (expires);
CREATE INDEX ix_links_conversation ON links (conversation);
CREATE INDEX ix_shared_team ON shared (team);
CREATE INDEX ix_inbox_person ON inbox (person, received);
CREATE UNIQUE INDEX ix_inbox_echo ON inbox (echo);
CREATE INDEX ix_inbox_intake_by ON inbox (intake_by);
CREATE INDEX ix_events_conversation ON events (conversation);
CREATE INDEX ix_events_at ON events (at);
CREATE INDEX ix_events_person ON events (person);
CREATE INDEX workflow_status_created_at_index ON workflow_status (created_at);
CREATE INDEX idx_workflow_topic ON notifications (destination_uuid, topic);
CREATE INDEX "idx_workflow_status_delayed" ON "workflow_status" ("delay_until_epoch_ms") WHERE status = 'DELAYED';
CREATE INDEX "idx_workflow_status_forked_from" ON "workflow_status" ("forked_from") WHERE "forked_from" IS NOT NULL;
CREATE INDEX "idx_workflow_status_parent_workflow_id" ON "workflow_status" ("parent_workflow_id") WHERE "parent_workflow_id" IS NOT NULL;
CREATE UNIQUE INDEX "uq_workflow_status_dedup_id" ON "workflow_status" ("queue_name", "deduplication_id") WHERE "deduplication_id" IS NOT NULL;
CREATE INDEX "idx_workflow_status_pending" ON "workflow_status" ("created_at") WHERE "status" = 'PENDING';
CREATE INDEX "idx_workflow_status_failed" ON "workflow_status" ("status", "created_at") WHERE "status" IN ('ERROR', 'CANCELLED', 'MAX_RECOVERY_ATTEMPTS_EXCEEDED');
CREATE INDEX "idx_workflow_status_rate_limited" ON "workflow_status" ("queue_name", "started_at_epoch_ms") WHERE "rate_limited" = TRUE;
CREATE INDEX "idx_workflow_status_completed_at" ON "workflow_status" ("completed_at") WHERE "completed_at" IS NOT NULL;
CREATE INDEX "idx_workflow_status_started_at" ON "workflow_status" ("started_at_epoch_ms") WHERE "started_at_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_workflow_status_schedule_name" ON "workflow_status" ("schedule_name") WHERE "schedule_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_owner_version"
    ON application_versions ("application_name", "version_name")
    WHERE "application_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_unclaimed_version"
    ON application_versions ("version_name")
    WHERE "application_name" IS NULL;
CREATE INDEX idx_workflow_input_retention
    ON workflow_input (retention_timestamp);
CREATE INDEX idx_workflow_output_retention
    ON workflow_output (retention_timestamp);
CREATE INDEX idx_operation_outputs_retention
    ON operation_outputs (retention_timestamp);
CREATE INDEX "idx_workflow_status_in_flight_v2" ON "workflow_status" ("queue_name", "status", "priority", "created_at", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING');
CREATE INDEX "idx_workflow_status_partition_dequeue_v3" ON "workflow_status" ("queue_name", "status", "queue_partition_key", "priority", "created_at", "workflow_uuid", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING') AND "queue_partition_key" IS NOT NULL;
CREATE INDEX "idx_operation_outputs_completed_at_function_name_v2" ON "operation_outputs" ("completed_at_epoch_ms", "function_name", "application_name");
CREATE INDEX "idx_application_versions_timestamp" ON "application_versions" ("version_timestamp" DESC);
CREATE INDEX "idx_application_versions_owner_timestamp" ON "application_versions" ("application_name", "version_timestamp" DESC);
CREATE INDEX "idx_workflow_status_suspended" ON "workflow_status" ("delay_until_epoch_ms") WHERE "status" = 'SUSPENDED';
CREATE INDEX "idx_workflow_status_deadline_v2" ON "workflow_status" ("workflow_deadline_epoch_ms") WHERE "status" IN ('ENQUEUED', 'PENDING', 'DELAYED', 'SUSPENDED') AND "workflow_deadline_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_external_objects_store_created_at" ON "external_objects" ("store_id", "created_at");
CREATE INDEX "idx_workflow_status_archive_pending" ON "workflow_status" ("application_name", "completed_at", "workflow_uuid") WHERE "archive_pending" IS TRUE;
CREATE INDEX "idx_workflow_status_object" ON "workflow_status" ("object_name", "created_at", "application_name") WHERE "object_name" IS NOT NULL;
CREATE INDEX "idx_workflow_status_object_id" ON "workflow_status" ("object_id", "created_at", "application_name") WHERE "object_id" IS NOT NULL;
COMMIT;