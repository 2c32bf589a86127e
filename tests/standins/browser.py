"""The system's Chromium, without the parts that no page sees."""

import shutil

# Each window would load its address bar as further pages, and keep a process in reserve. Together
# they cost more than the page under test.
UNSEEN = """
    InitialWebUI PreloadTopChromeWebUI SpareRendererForSitePerProcess WebUIOmniboxAimPopup
    WebUIOmniboxFullPopup WebUIOmniboxPopup WebUIReloadButton
"""
# Chromium keeps only the last such list, so Playwright's own must be repeated: these call out, or
# upset its control of a page.
UPSETTING = """
    AimEnabled AvoidCorsURLLoaderRestartOnRedirect AvoidUnnecessaryBeforeUnloadCheckSync
    DestroyProfileOnBrowserClose HttpsFirstBalancedModeAutoEnable HttpsUpgrades LensOverlay
    MediaRouter NetworkTimeServiceQuerying OptimizationHints PaintHolding PreconnectToSearch
    ThirdPartyStoragePartitioning
"""


def launch(playwright):
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    assert chromium, "these tests need Chromium on the PATH"
    flags = ["--disable-gpu", f"--disable-features={','.join((UNSEEN + UPSETTING).split())}"]
    return playwright.chromium.launch(executable_path=chromium, args=flags)
