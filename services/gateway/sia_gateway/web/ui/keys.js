// Every shortcut is a button on the page: a key presses the one whose aria-keyshortcuts names it.

const TYPING = "dialog, select, input:not([type=checkbox], [type=radio])";

export function acceptKeys() {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (event.target.closest(TYPING) || document.querySelector("dialog")) return;
    if (event.key === "Enter" && event.target.closest("a, button, summary")) return;
    // A key held down must not confirm a run of photos that nobody has seen.
    if (event.repeat && !event.key.startsWith("Arrow")) return;
    const target = [...document.querySelectorAll("[aria-keyshortcuts]")].find(
      (each) =>
        each.ariaKeyShortcuts.toLowerCase() === event.key.toLowerCase() && !each.closest("[inert]"),
    );
    if (!target) return;
    event.preventDefault();
    target.click();
  });
}
