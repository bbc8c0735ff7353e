// Something seldom wanted, a tap away. It opens by itself once it is `needed`, and never shuts by itself.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

export function Fold(props: { title: string; needed: boolean; children: ComponentChildren }) {
  const fold = useRef<HTMLDetailsElement>(null);
  useLayoutEffect(() => {
    if (props.needed && fold.current) fold.current.open = true;
  }, [props.needed]);
  return (
    <details class="fold" ref={fold}>
      <summary>{props.title}</summary>
      {props.children}
    </details>
  );
}
