"""Follow a link to a post down to its tables, by the same calls as a real question makes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from yarl import URL

from analysis.results import Problem
from analysis.runner import Runner, check_size
from bot import wiring
from bot.doctor.report import Report
from bot.settings import Settings
from bot.teams.activity import Activity
from bot.teams.client import Client, Refused
from bot.teams.downloads import download
from bot.teams.graph import DENIED, Graph, Item, Post, Reference, path_under
from bot.teams.wire import valid
from cards.content import summary


async def walk(report: Report, client: Client, settings: Settings, link: str) -> None:
    activity, graph = _as_activity(link, str(settings.tenant_id)), Graph(client, settings.graph_url)
    report.subject = "post"
    with _graph_step("post_denied", "post_missing"):
        (post,) = await graph.posts(activity, with_root=False)
    if not post.files:
        raise Problem("post_without_file")
    report.ok("post_read", names=", ".join(file.name for file in post.files))
    activity.sender.aad_object_id = post.author

    report.subject = "folder"
    with _graph_step("folder_denied", "folder_missing"):
        folder = await graph.folder(activity, post)
    report.ok("folder_found", url=folder.web_url)

    runner = wiring.new_runner(settings)
    async with runner.sandbox:
        for file in post.files:
            with report.check("file"), wiring.scratch() as scratch:
                item = await _find(report, graph, activity, post, file, folder.web_url)
                await _download(report, client, item, scratch / "file", settings.max_file_mb)
                await _read(report, runner, scratch / "file")


def _as_activity(link: str, tenant: str) -> Activity:
    """What Teams would have sent, had the post mentioned the bot."""
    try:
        url = URL(link.strip())
        _, first, second, place, post = url.parts
    except ValueError:
        raise Problem("bad_link") from None
    group, root = url.query.get("groupId"), url.query.get("parentMessageId", post)
    if (first, second) != ("l", "message") or not (group or place.endswith("@thread.v2")):
        raise Problem("bad_link")
    if url.query.get("tenantId", tenant).lower() != tenant:
        raise Problem("link_other_tenant", tenant=url.query["tenantId"])
    thread = {"id": f"{place};messageid={root}", "conversationType": "channel"}
    sent = {
        "id": post,
        "serviceUrl": "",
        "from": {"id": ""},
        "recipient": {"id": ""},
        "conversation": thread if group else {"id": place, "conversationType": "groupChat"},
        "channelData": {"team": {"aadGroupId": group}},
    }
    if not (activity := valid(Activity, sent)):
        raise Problem("bad_link")
    return activity


async def _find(
    report: Report, graph: Graph, activity: Activity, post: Post, file: Reference, folder: str
) -> Item:
    try:
        path = path_under(folder, file)
    except Problem:
        raise Problem("file_outside", url=file.content_url) from None
    with _graph_step("folder_denied", "file_missing"):
        item = await graph.item(activity, post, file)
    report.ok("file_found", path="/".join(path))
    return item


async def _download(report: Report, client: Client, item: Item, to: Path, limit_mb: int) -> None:
    report.subject, host = "download", URL(item.download_url).host or ""
    check_size(item.size, limit_mb)
    try:
        await download(client, item.download_url, to, limit_mb, personal=False)
    except Problem as problem:
        if isinstance(refused := problem.__cause__, Refused):
            key = "download_denied" if refused.status in DENIED else "service_silent"
            raise Problem(key, host=host, why=str(refused)) from None
        elsewhere = problem.note.key == "file_elsewhere"
        raise Problem("download_host", host=host) if elsewhere else problem from None
    report.ok("downloaded", size=item.size, host=host)


async def _read(report: Report, runner: Runner, file: Path) -> None:
    report.subject = "table"
    report.ok("table_read", shape=summary(await runner.load("", file, file.with_name("table"))))


@contextmanager
def _graph_step(denied: str, missing: str) -> Iterator[None]:
    """Users get few words for these failures. An admin needs to know what Graph said."""
    try:
        yield
    except (Problem, Refused) as error:
        if not isinstance(refused := error.__cause__ or error, Refused):
            raise
        key = denied if refused.status in DENIED else missing
        if refused.status not in (*DENIED, 400, 404):
            key = "service_silent"
        raise Problem(key, host="Microsoft Graph", why=str(refused)) from None
