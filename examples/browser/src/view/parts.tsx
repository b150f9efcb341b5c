import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Crop, SeenFace } from "../state";
import { hintOn } from "../wording";

interface ButtonProps {
  id?: string;
  class?: string;
  "aria-label"?: string;
  "aria-expanded"?: boolean;
  /** It does nothing, but keeps the focus, which a disabled button would lose. */
  isOff?: boolean;
  onClick(): void;
  children: ComponentChildren;
}

export function Button({ isOff, onClick, ...rest }: ButtonProps): VNode {
  return <button type="button" aria-disabled={isOff} onClick={() => isOff || onClick()} {...rest} />;
}

interface FileButtonProps extends Omit<ButtonProps, "onClick"> {
  multiple?: boolean;
  onFiles(files: File[]): void;
}

export function FileButton({ multiple, onFiles, ...rest }: FileButtonProps): VNode {
  const picker = useRef<HTMLInputElement>(null);
  const onChange = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => {
    const files = [...(currentTarget.files ?? [])];
    // Otherwise picking the same file again would be no change.
    currentTarget.value = "";
    if (files.length > 0) onFiles(files);
  };
  return (
    <>
      <Button {...rest} onClick={() => picker.current?.click()} />
      <input ref={picker} type="file" accept="image/*" multiple={multiple} hidden onChange={onChange} />
    </>
  );
}

const THUMBNAIL = { side: 192, margin: 1.3 };

export function Thumbnail({ picture, box }: Crop): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { side, margin } = THUMBNAIL;
  useLayoutEffect(() => {
    const span = margin * Math.max(box.width, box.height);
    const [x, y] = [box.x + (box.width - span) / 2, box.y + (box.height - span) / 2];
    const context = canvas.current?.getContext("2d");
    context?.clearRect(0, 0, side, side);
    context?.drawImage(picture, x, y, span, span, 0, 0, side, side);
  }, [picture, box]);
  return <canvas ref={canvas} class="thumbnail" width={side} height={side} />;
}

/** How good a face is, and what is wrong with it. */
export function Hint({ face }: { face: SeenFace }): VNode {
  return (
    <span class={face.flaws.length > 0 ? "hint flawed" : "hint"} style={{ "--quality": String(face.quality) }}>
      {hintOn(face)}
    </span>
  );
}
