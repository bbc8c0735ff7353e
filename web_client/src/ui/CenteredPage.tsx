// A page with one thing on it: a name to give, a wait, or a link that does not work.
import type { ComponentChildren } from "preact";
import { Logo } from "./Icon";

export function CenteredPage({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <main class="centered-page">
      <a class="brand" href="/">
        <Logo />
        Affray
      </a>
      <div class="plate stack">
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}
