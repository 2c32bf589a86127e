import io
import json
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import jsonschema
import pytest
from PIL import Image

import appmanifest
from bot.conversation.commands import command_in
from cards.wording import catalogue
from tests.standins.identity import APP_ID

SCHEMAS = Path(__file__).parent / "node_modules/@microsoft/app-manifest/build/json-schemas/teams"
SETTINGS = {"MicrosoftAppId": APP_ID, "SHEETMATE_PUBLIC_URL": "https://bot.example/api/messages"}


def assert_valid(manifest):
    schema = SCHEMAS / f"v{manifest['manifestVersion']}/MicrosoftTeams.schema.json"
    validator = jsonschema.Draft4Validator(json.loads(schema.read_text(encoding="utf-8")))
    validator.validate(manifest)
    assert not validator.is_valid(manifest | {"packageName": "unknown keys are refused"})
    # Rules of the upload that the schema misses.
    assert manifest["supportsChannelFeatures"] == "tier1"
    assert "supportedChannelTypes" not in manifest


def assert_translates(translation, manifest):
    schema = SCHEMAS / f"v{manifest['manifestVersion']}/MicrosoftTeams.Localization.schema.json"
    jsonschema.Draft4Validator(json.loads(schema.read_bytes())).validate(translation)
    titles = [text for key, text in translation.items() if key.endswith(".title")]
    menu = [command["title"] for command in manifest["bots"][0]["commandLists"][0]["commands"]]
    assert list(map(command_in, titles)) == menu and not set(titles) & set(menu)


def made_at(*moment):
    filled = appmanifest.fill(APP_ID, "A", "https://a", "https://a", datetime(*moment, tzinfo=UTC))
    return appmanifest.worded(filled, {"en": catalogue()})["manifest.json"]


def permissions(manifest):
    return [each["name"] for each in manifest["authorization"]["permissions"]["resourceSpecific"]]


@pytest.fixture
def package(sheetmate, tmp_path):
    def package(**settings):
        assert sheetmate("package", **SETTINGS | settings).returncode == 0
        with zipfile.ZipFile(tmp_path / "sheetmate.zip") as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        manifest = json.loads(files.pop("manifest.json"))
        assert_valid(manifest)
        for language in manifest["localizationInfo"]["additionalLanguages"]:
            assert_translates(json.loads(files.pop(language["file"])), manifest)
        return manifest, {name: Image.open(io.BytesIO(png)) for name, png in files.items()}

    return package


def test_the_package_names_this_bot_and_holds_its_icons_and_menu(package):
    manifest, icons = package()
    (bot,) = manifest["bots"]
    assert manifest["id"] == bot["botId"] == manifest["webApplicationInfo"]["id"] == APP_ID
    assert manifest["developer"]["privacyUrl"] == "https://bot.example/about"
    (menu,) = bot["commandLists"]
    titles = [command["title"] for command in menu["commands"]]
    assert list(map(command_in, titles)) == titles and {"reset", "approve on"} < set(titles)
    assert len(manifest["localizationInfo"]["additionalLanguages"]) == 2

    color, outline = (icons.pop(manifest["icons"][kind]) for kind in ("color", "outline"))
    assert (color.size, outline.size, icons) == ((192, 192), (32, 32), {})
    assert outline.getextrema() == (*[(255, 255)] * 3, (0, 255)), "not white on transparent"


def test_the_page_that_it_links_to_is_public(bot):
    assert "What goes to the language model" in bot.get("/about").text


def test_an_organisation_can_put_its_own_name_and_policy_in(package):
    own = {"SHEETMATE_ORGANISATION": 'The "A" 社', "SHEETMATE_POLICY_URL": "https://a.example/p"}
    developer = package(**own)[0]["developer"]
    assert (developer["name"], developer["termsOfUseUrl"]) == tuple(own.values())


def test_a_bot_with_no_registration_asks_for_no_consent(package):
    manifest, _ = package(MicrosoftAppType="UserAssignedMSI")
    assert not {"webApplicationInfo", "authorization"} & set(manifest)


def test_the_permission_for_personal_files_is_named_once_teams_accepts_it():
    before, after = made_at(2027, 1, 14, 23, 59), made_at(2027, 1, 15)
    assert permissions(before) == ["ChannelMessage.Read.Group", "ChatMessage.Read.Chat"]
    assert permissions(after) == [*permissions(before), "File.ReadSelected.User"]
    assert_valid(after)


def test_a_later_package_has_a_higher_version():
    moments = [(2027, 1, 2, 0, 0, 5), (2027, 1, 2, 9), (2027, 1, 31), (2027, 10, 1), (2028, 1, 1)]
    versions = [made_at(*moment)["version"] for moment in moments]
    assert versions == ["2027.102.5", "2027.102.90000", "2027.131.0", "2027.1001.0", "2028.101.0"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "MicrosoftAppId and SHEETMATE_PUBLIC_URL"),
        (SETTINGS | {"SHEETMATE_PUBLIC_URL": "http://bot.example"}, "https://"),
        (SETTINGS | {"SHEETMATE_ORGANISATION": "x" * 33}, "at most 32"),
    ],
)
def test_nothing_is_written_from_settings_that_teams_would_refuse(
    sheetmate, tmp_path, settings, cause
):
    done = sheetmate("package", **settings)
    assert done.returncode == 2 and cause in done.stderr
    assert not (tmp_path / "sheetmate.zip").exists()
