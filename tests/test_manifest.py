import json
from pathlib import Path
from typing import get_args

import jsonschema
from PIL import Image

from bot.conversation.commands import Command

FOLDER = Path(__file__).parents[1] / "appmanifest"
MANIFEST = json.loads((FOLDER / "manifest.json").read_text())
SCHEMAS = Path(__file__).parent / "node_modules/@microsoft/app-manifest/build/json-schemas/teams"


def test_it_passes_microsofts_schema():
    schema = SCHEMAS / f"v{MANIFEST['manifestVersion']}/MicrosoftTeams.schema.json"
    validator = jsonschema.Draft4Validator(json.loads(schema.read_text(encoding="utf-8")))
    validator.validate(MANIFEST)
    assert not validator.is_valid(MANIFEST | {"packageName": "unknown keys are refused"})


def test_it_meets_the_upload_rules_that_the_schema_misses():
    assert MANIFEST["supportsChannelFeatures"] == "tier1"
    assert "supportedChannelTypes" not in MANIFEST
    assert Image.open(FOLDER / MANIFEST["icons"]["color"]).size == (192, 192)
    outline = Image.open(FOLDER / MANIFEST["icons"]["outline"])
    assert outline.size == (32, 32) and outline.getextrema() == (*[(255, 255)] * 3, (0, 255))


def test_its_menu_holds_the_bots_commands():
    (menu,) = MANIFEST["bots"][0]["commandLists"]
    assert {command["title"] for command in menu["commands"]} == set(get_args(Command))
