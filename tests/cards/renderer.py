"""Microsoft's own card renderer in Chromium, styled roughly as Teams styles it."""

import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

MODULES = Path(__file__).parents[1] / "node_modules"
DESKTOP, PHONE = 680, 340

PAGE = """<style>
body { margin: 0; padding: 10px; background: #f0f0f0 }
.ac-adaptiveCard { border-radius: 8px }
.ac-pushButton { font: 600 13px sans-serif; padding: 6px 12px; color: #242424; background: white;
  border: 1px solid #d1d1d1; border-radius: 4px }
.ac-input { font: 14px sans-serif; padding: 6px 8px; border: 1px solid #d1d1d1; border-radius: 4px }
</style><body></body>"""

RENDER = """json => {
  const colours = {
    default: {default: "#242424", subtle: "#616161"}, attention: {default: "#c4314b"},
  };
  const card = new AdaptiveCards.AdaptiveCard(), context = new AdaptiveCards.SerializationContext();
  card.hostConfig = new AdaptiveCards.HostConfig({
    supportsInteractivity: true,
    fontTypes: {default: {fontFamily: "sans-serif"}, monospace: {fontFamily: "monospace"}},
    fontSizes: {small: 12, default: 14, medium: 16, large: 18, extraLarge: 24},
    spacing: {small: 6, default: 12, medium: 16, large: 20, extraLarge: 24, padding: 12},
    actions: {actionAlignment: "left", actionsOrientation: "horizontal", maxActions: 6},
    containerStyles: {
      default: {backgroundColor: "#ffffff", foregroundColors: colours},
      emphasis: {backgroundColor: "#f5f5f5", borderColor: "#e0e0e0", foregroundColors: colours},
    },
  });
  card.onExecuteAction = action => { window.submitted = action.data };
  card.parse(json, context);
  document.body.replaceChildren(card.render());
  const events = [...Array(context.eventCount).keys()].map(n => context.getEventAt(n));
  return [...events, ...card.validateProperties().validationEvents].map(event => event.message);
}"""


@contextmanager
def renderer():
    """Yields a function that shows a card at a width, and returns the page."""
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    assert chromium, "these tests need Chromium on the PATH"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            device_scale_factor=1.5
        )
        page.route("**/*", lambda route: route.abort())
        page.set_content(PAGE)
        for script in ("markdown-it/dist/markdown-it.js", "adaptivecards/dist/adaptivecards.js"):
            page.add_script_tag(path=MODULES / script)

        def show(card, width=DESKTOP):
            page.set_viewport_size({"width": width, "height": 100})
            assert page.evaluate(RENDER, card) == []
            return page

        yield show
