"""`sheetmate package`: write the Teams app zip from the settings. It needs no secret or sandbox."""

from datetime import UTC, datetime
from pathlib import Path

import appmanifest
from analysis.results import Problem
from bot.settings import Settings, variable
from cards.wording import LANGUAGES, catalogue, say

TARGET = Path("sheetmate.zip")


def package(settings: Settings) -> None:
    if missing := [variable(f) for f in ("app_id", "public_url") if not getattr(settings, f)]:
        raise Problem("missing_for_package", names=" and ".join(missing))
    about, now = f"{settings.public_url}/about", datetime.now(UTC)
    policy = settings.policy_url or about
    manifest = appmanifest.fill(str(settings.app_id), settings.organisation, about, policy, now)
    if settings.is_unregistered:  # Teams would refuse to install it
        del manifest["webApplicationInfo"], manifest["authorization"]
    texts = {language: catalogue(language) for language in LANGUAGES}
    appmanifest.write(appmanifest.worded(manifest, texts), TARGET)
    print(say("packaged", path=str(TARGET.resolve())))
    since, until = appmanifest.PERSONAL_FILES_FROM, appmanifest.UNSIGNED_DOWNLOADS_FROM
    if settings.is_unregistered:
        print(say("package_unregistered"))
    elif now.date() < since:
        print(say("package_again", since=str(since), until=str(until)))
