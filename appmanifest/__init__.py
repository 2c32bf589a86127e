"""The Teams app package: the manifest's template, filled in, and its icons."""

import json
import zipfile
from collections.abc import Mapping
from datetime import date, datetime
from importlib.resources import files
from pathlib import Path
from typing import Any

# Personal-chat downloads need this permission from the second day. Before the first, Teams
# refuses a package that names it.
PERSONAL_FILES = "File.ReadSelected.User"
PERSONAL_FILES_FROM, UNSIGNED_DOWNLOADS_FROM = date(2027, 1, 15), date(2027, 3, 1)

MENU = (
    "help", "example", "files", "upload", "report", "terms", "saved",
    "approve_on", "approve_off", "persona", "reset", "forget",
)  # fmt: skip

Manifest = dict[str, Any]
Texts = Mapping[str, str]


def fill(app_id: str, organisation: str, website: str, policy: str, now: datetime) -> Manifest:
    manifest: Manifest = json.loads((files(__name__) / "manifest.json").read_bytes())
    manifest["id"] = manifest["bots"][0]["botId"] = manifest["webApplicationInfo"]["id"] = app_id
    # Teams takes an update only if its version is higher.
    manifest["version"] = f"{now.year}.{int(f'{now:%m%d}')}.{int(f'{now:%H%M%S}')}"
    manifest["developer"] = {
        "name": organisation,
        "websiteUrl": website,
        "privacyUrl": policy,
        "termsOfUseUrl": policy,
    }
    if now.date() >= PERSONAL_FILES_FROM:
        permissions = manifest["authorization"]["permissions"]["resourceSpecific"]
        permissions.append({"name": PERSONAL_FILES, "type": "Application"})
    return manifest


def worded(manifest: Manifest, texts: Mapping[str, Texts]) -> dict[str, Manifest]:
    """The package's JSON files, by name. `texts` has each language's, the default first."""
    (default, own), *others = texts.items()
    manifest["description"] = {"short": own["app_short"], "full": own["app_full"]}
    manifest["bots"][0]["commandLists"][0]["commands"] = _menu(own)
    manifest["localizationInfo"] = {
        "defaultLanguageTag": default,
        "additionalLanguages": [{"languageTag": tag, "file": f"{tag}.json"} for tag, _ in others],
    }
    translations = {f"{tag}.json": _translation(manifest, each) for tag, each in others}
    return {"manifest.json": manifest, **translations}


def write(pages: Mapping[str, Manifest], target: Path) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as package:
        for name, page in pages.items():
            package.writestr(name, json.dumps(page, indent=2))
        for icon in pages["manifest.json"]["icons"].values():
            package.writestr(icon, (files(__name__) / icon).read_bytes())


def _menu(texts: Texts) -> list[dict[str, str]]:
    """Teams types a title into the message box, so it must be a command."""
    return [
        {"title": texts[f"command_{name}"].partition("|")[0], "description": texts[f"menu_{name}"]}
        for name in MENU
    ]


def _translation(manifest: Manifest, texts: Texts) -> Manifest:
    return {
        "$schema": manifest["$schema"].replace("Teams.schema", "Teams.Localization.schema"),
        "name.short": manifest["name"]["short"],
        "description.short": texts["app_short"],
        "description.full": texts["app_full"],
    } | {
        f"bots[0].commandLists[0].commands[{number}].{part}": text
        for number, command in enumerate(_menu(texts))
        for part, text in command.items()
    }
