"""The order of the checks. One that fails stops only those that depend on it."""

from analysis.results import Problem
from bot import wiring
from bot.doctor import machine, model, post, tenant
from bot.doctor.report import Report
from bot.settings import Settings
from bot.teams.client import Client
from bot.teams.trust import Tenant
from cards.wording import say


async def doctor(settings: Settings, link: str | None) -> bool:
    report, peers = Report(), None
    with report.check("settings"):
        machine.spelling(report)
        wiring.new_cast(settings)
        peers = Tenant(settings) if settings.credentials else None
        report.ok(f"signs_in_by_{peers.identity.method}" if peers else "settings_for_browser")
        if peers and peers.identity.method == "certificate":
            tenant.certificate(report, settings)
    with report.check("sandbox"):
        await machine.sandbox(report, settings)
    with report.check("database"):
        machine.database(report, settings)
    with report.check("file_store"):
        machine.file_store(report, settings)
    with report.check("model"):
        await model.round_trip(report, settings)
    if peers:
        await _teams(report, settings, peers, link)
    else:
        with report.check("teams"):
            if link:
                raise Problem("teams_unchecked")
            report.skip("teams_unchecked")
    failed, warned = report.counts["fail"], report.counts["warn"]
    print(f"\n{say('doctor_summary', failed=failed, warned=warned)}")
    return not failed


async def _teams(report: Report, settings: Settings, peers: Tenant, link: str | None) -> None:
    async with Client(peers) as client:
        with report.check("public_address"):
            await tenant.public_address(report, client, settings)
        with report.check("personal_chat"):
            tenant.personal_files(report, peers.identity)
        with report.check("bot_token"):
            await tenant.bot_token(report, peers.identity, str(settings.tenant_id))
            report.subject = "graph_roles"
            await tenant.graph_roles(report, peers.identity)
            report.subject = "link"
            if link:
                await post.walk(report, client, settings, link)
            else:
                report.skip("no_link")
