"""Break one thing at a time, and see that the doctor names it and its fix."""

import re
import shutil
import uuid
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

import pytest

from tests.samples import FILES, SALES
from tests.standins.identity import APP_ID, HOST_ID, TENANT, new_certificate
from tests.standins.model import API_KEY, error
from tests.standins.program import CREDENTIALS, NO_CREDENTIALS, NO_MODEL, Bot, run
from tests.standins.teams import SITE, Chat, GroupChat

SOUND = CREDENTIALS | {
    "SHEETMATE_MANAGED_IDENTITY": HOST_ID,
    "SHEETMATE_PUBLIC_URL": "https://bot.example",
}
BY_SECRET = {"SHEETMATE_MANAGED_IDENTITY": ""}
OTHER_ID = str(uuid.UUID(int=7))


@pytest.fixture
def examine(cloud, model, bot, tmp_path):
    """Gives each subject's findings, as "STATE words"."""
    cloud.ingress = bot.url
    (tmp_path / "sales.csv").write_bytes(SALES)

    def examine(*link, reply="Hi.", **settings):
        model.will_say(*[reply] * (reply is not None))
        done, found = run(cloud, tmp_path, "doctor", *link, **SOUND | settings), {}
        for state, subject, words in re.findall(r"(?m)^(\w+) +(.{15}) (.+)$", done.stdout):
            found[subject.strip()] = f"{found.get(subject.strip(), '')}{state} {words}\n"
        assert done.returncode == int("FAIL" in done.stdout) and "Traceback" not in done.stderr
        assert not re.search("canary|\ufffd", done.stdout), "a secret or a stray mark"
        return found

    return examine


def faults(found):
    return {subject: words for subject, words in found.items() if re.search("FAIL|WARN", words)}


def assert_only(found, subject, pattern):
    assert list(faults(found)) == [subject] and re.search(pattern, found[subject]), found


def link_to(place, activity):
    id, _, root = place.id.partition(";messageid=")
    address = f"https://teams.microsoft.com/l/message/{quote(id)}/{activity['id']}"
    if not root:
        return f"{address}?context=%7B%22contextType%22%3A%22chat%22%7D"
    group = place.cloud.connector.teams[place.channel_data["team"]["id"]]
    return f"{address}?tenantId={TENANT}&groupId={group}&parentMessageId={root}&teamName=A%20B"


def test_a_sound_set_up_passes_every_check_and_is_left_as_it_was(examine, thread, tmp_path):
    thread.compose("the first post")
    found = examine(link_to(thread, thread.compose("a reply", FILES, mention=False)), cold=True)
    assert {words[:2] for words in found.values()} == {"ok"}
    assert ", ".join(found) == (
        "Settings, Sandbox, Database, File store, Model, Public address, Personal chat, "
        "Bot token, Graph roles, Post, Folder, File, Download, Table"
    )
    assert "Landlock" in found["Sandbox"] and "6 rows, 4 columns" in found["Table"]
    assert [path.name for path in tmp_path.iterdir()] == ["sales.csv"] and not thread.posts()


def test_a_group_chats_message_can_be_walked_too(examine, cloud, bot):
    chat = GroupChat(cloud, bot)
    assert "6 rows" in examine(link_to(chat, chat.compose("", FILES)))["Table"]


def test_without_a_tenant_it_checks_the_rest_and_downloads_nothing(examine, cloud):
    found = examine(reply=None, **NO_CREDENTIALS | BY_SECRET | NO_MODEL)
    assert_only(found, "Model", "WARN .*will download")
    assert found["Teams"].startswith("skip") and cloud.calls == []


def test_every_fault_is_found_in_one_run(examine, cloud, postgres):
    cloud.identity.roles, cloud.ingress = ["Group.Selected"], None
    found = examine(
        reply=error(404),
        SHEETMATE_MAX_TURN="5",
        SHEETMATE_DATABASE_URL=postgres.new_database(owned=False),
        SHEETMATE_DATA_DIR="sales.csv/data",
        **BY_SECRET,
    )
    expected = {
        "Settings": "WARN .*Did you mean SHEETMATE_MAX_TURNS",
        "Database": "FAIL .*permission denied",
        "File store": "FAIL .*cannot be written",
        "Model": "FAIL .*Check SHEETMATE_MODEL",
        "Public address": "FAIL .*status 502.*sheetmate serve",
        "Personal chat": "(WARN|FAIL) From 2027-03-01.*client secret.*SHEETMATE_CERTIFICATE",
        "Graph roles": "WARN Files.Read.All is not granted.*admin consent",
    }
    assert list(faults(found)) == list(expected)
    assert [name for name, words in expected.items() if not re.match(words, found[name])] == []


@pytest.mark.parametrize(
    ("settings", "fix"),
    [
        (BY_SECRET | {"MicrosoftAppPassword": "wrong-canary"}, "Value, not its Secret ID"),
        (BY_SECRET | {"SHEETMATE_CERTIFICATE": "other.pem"}, "Upload its public part"),
        ({"SHEETMATE_MANAGED_IDENTITY": APP_ID}, "add a federated credential"),
        ({"SHEETMATE_MANAGED_IDENTITY": OTHER_ID}, "assigned to this host"),
        ({"MicrosoftAppId": OTHER_ID}, "no such app"),
        ({"MicrosoftAppTenantId": OTHER_ID}, "did not find the tenant"),
        ({"MicrosoftAppTenantId": OTHER_ID, "MicrosoftAppType": "UserAssignedMSI"}, TENANT),
    ],
)
def test_a_failed_sign_in_names_the_setting_at_fault(examine, tmp_path, settings, fix):
    soon = datetime.now(UTC) + timedelta(days=5)
    (tmp_path / "other.pem").write_bytes(new_certificate(not_after=soon))
    found = examine(**settings)
    assert (f"last day is {soon:%F}" in found["Settings"]) == ("SHEETMATE_CERTIFICATE" in settings)
    assert found["Bot token"].startswith("FAIL") and fix in found["Bot token"]
    assert "Graph roles" not in found


def test_partial_credentials_do_not_stop_the_other_checks(examine):
    assert_only(examine(MicrosoftAppTenantId=""), "Settings", "FAIL .*set MicrosoftAppTenantId")


def test_a_link_that_goes_untried_for_want_of_credentials_is_a_failure(examine):
    assert_only(examine("a link", **NO_CREDENTIALS | BY_SECRET), "Teams", "FAIL .*credentials")


def test_roles_are_held_to_what_is_needed(examine, cloud):
    found = examine(MicrosoftAppType="UserAssignedMSI")
    assert "Not granted: ChannelMessage.Read.All, Chat.Read.All." in found["Graph roles"]
    assert "only an app registration" in found["Personal chat"]
    cloud.identity.roles = ["Files.ReadWrite.All"]
    assert_only(examine(), "Graph roles", "WARN .*remove Files.ReadWrite.All")


def test_leaving_files_to_the_upload_page_is_no_failure(examine, cloud):
    cloud.identity.roles = ["Mail.Read"]
    assert_only(examine(), "Graph roles", r"^WARN .*upload page.*\nWARN .*remove Mail.Read")


def test_the_address_must_lead_to_this_very_bot(examine, cloud):
    assert "not as this bot" in examine(MicrosoftAppId=OTHER_ID)["Public address"]
    unnamed = examine(SHEETMATE_PUBLIC_URL="https://unnamed.example")
    assert_only(unnamed, "Public address", "certificate that is not trusted")


def test_the_models_own_words_are_shown_without_the_key(examine, cloud):
    refusal = error(401, code=API_KEY)
    assert_only(examine(reply=refusal), "Model", "key was refused.*401.*OPENAI_API_KEY")
    cloud.fail("openai.azure.com", 403)
    azure = {"OPENAI_BASE_URL": "https://a.openai.azure.com/openai/v1/", "OPENAI_API_KEY": ""}
    assert_only(examine(reply=None, **azure), "Model", "Cognitive Services OpenAI User")


def test_tables_on_a_disk_that_did_not_last_are_missed(examine, cloud, postgres, tmp_path):
    database = {"SHEETMATE_DATABASE_URL": postgres.new_database()}
    with Bot(cloud, tmp_path, **database) as running:
        Chat(cloud, running).ask("", FILES)
        assert not faults(examine(**database))
    shutil.rmtree(tmp_path / "sheetmate-data")
    assert_only(examine(**database), "File store", "FAIL 1 of the database's tables")


@pytest.mark.parametrize(
    ("call", "status", "subject", "fix"),
    [
        ("/messages/", 403, "Post", "status 403.*Add the app to this team"),
        ("/filesFolder", 403, "Folder", "Files.Read.All"),
        ("/filesFolder", 404, "Folder", "Files tab"),
        ("/drives/", 404, "File", "Upload it again"),
        ("download.aspx", 401, "Download", "tenant.sharepoint.com refused"),
    ],
)
def test_the_walk_names_the_step_that_fails(examine, cloud, thread, call, status, subject, fix):
    cloud.fail(call, status)
    found = examine(link_to(thread, thread.compose("", FILES)))
    assert_only(found, subject, fix)
    assert list(found)[-1] == subject


def test_each_file_of_a_post_is_walked_by_the_bots_own_rules(examine, thread):
    elsewhere = {"pay.csv": f"{SITE}/Shared Documents/Private/pay.csv"}
    found = examine(
        link_to(thread, thread.compose("", {"empty.csv": b""} | FILES, links=elsewhere))
    )
    assert re.fullmatch(r"FAIL .*\nok .*6 rows.*\n", found["Table"])
    assert re.search("FAIL .*Private/pay.csv lies outside", found["File"])


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("https://teams.microsoft.com/l/message/19:a@thread.tacv2/1?tenantId=x", "in quotes"),
        ("https://teams.microsoft.com/l/message/19:a/1?tenantId=x&groupId=y", "in tenant x"),
    ],
)
def test_a_link_that_cannot_be_followed(examine, link, cause):
    assert_only(examine(link), "Link", cause)
