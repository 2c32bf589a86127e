"""Microsoft's own card renderer in Chromium, styled roughly as Teams styles it."""

from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.standins.browser import launch

MODULES = Path(__file__).parents[1] / "node_modules"
DESKTOP, PHONE = 680, 340

PAGE = """<style>
:root { color-scheme: light dark }
body { margin: 0; padding: 10px; background: light-dark(#f0f0f0, #141414) }
.ac-adaptiveCard { border-radius: 8px }
.ac-pushButton { font: 600 13px sans-serif; padding: 6px 12px; background: none;
  color: light-dark(#242424, #fff); border: 1px solid #8888; border-radius: 4px }
.ac-textInput { font: 14px sans-serif; padding: 6px 8px; border: 1px solid #8888;
  border-radius: 4px }
</style><body></body>"""

RENDER = """json => {
  const [ink, faint, red, amber, paper, shade, line] = (
    matchMedia("(prefers-color-scheme: dark)").matches
      ? "#ffffff #adadad #f9526b #f8d22a #292929 #1f1f1f #525252"
      : "#242424 #616161 #c4314b #835b00 #ffffff #f5f5f5 #e0e0e0"
  ).split(" ");
  const colours = {
    default: {default: ink, subtle: faint}, attention: {default: red}, warning: {default: amber},
  };
  const card = new AdaptiveCards.AdaptiveCard(), context = new AdaptiveCards.SerializationContext();
  card.hostConfig = new AdaptiveCards.HostConfig({
    supportsInteractivity: true,
    fontTypes: {default: {fontFamily: "sans-serif"}, monospace: {fontFamily: "monospace"}},
    fontSizes: {small: 12, default: 14, medium: 16, large: 18, extraLarge: 24},
    spacing: {small: 6, default: 12, medium: 16, large: 20, extraLarge: 24, padding: 12},
    actions: {actionAlignment: "left", actionsOrientation: "horizontal", maxActions: 6,
      buttonSpacing: 8},
    containerStyles: {
      default: {backgroundColor: paper, foregroundColors: colours},
      emphasis: {backgroundColor: shade, borderColor: line, foregroundColors: colours},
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
    with sync_playwright() as playwright:
        page = launch(playwright).new_page(device_scale_factor=1.5)
        page.route("**/*", lambda route: route.abort())
        page.set_content(PAGE)
        for script in ("markdown-it/dist/markdown-it.js", "adaptivecards/dist/adaptivecards.js"):
            page.add_script_tag(path=MODULES / script)

        def show(card, width=DESKTOP, theme="light"):
            page.emulate_media(color_scheme=theme)
            page.set_viewport_size({"width": width, "height": 100})
            assert page.evaluate(RENDER, card) == []
            return page

        yield show
