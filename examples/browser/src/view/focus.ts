const CONTROLS = "button:not([tabindex='-1']), select";

/** The element that last had the focus outside a dialog, and those around it, innermost first. */
let trail: HTMLElement[] = [];

/** If `render` takes away what has the focus, the focus goes to the nearest control that is left. */
export function keepingFocus(render: () => void): void {
  const focused = document.activeElement as HTMLElement;
  if (!focused.closest("dialog")) {
    trail = [];
    for (let around: HTMLElement | null = focused; around; around = around.parentElement) trail.push(around);
  }
  render();
  if (focused.isConnected || document.querySelector("dialog")) return;
  const heirs = trail.map((around) =>
    around.matches("button") ? around : around.querySelector<HTMLElement>(CONTROLS),
  );
  heirs.find((heir) => heir?.isConnected)?.focus({ preventScroll: true });
}
