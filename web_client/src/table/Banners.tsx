// What must not be overlooked: a lost connection, trouble on the server, a view that is not one's own.
import type { ComponentChildren } from "preact";
import { piece } from "../protocol/view";
import { Button } from "../ui/Button";
import { Icon, type IconName } from "../ui/Icon";
import { useTable } from "./context";

export function Banners() {
  const { session } = useTable();
  const trouble = piece(session.mirror.view, "trouble");
  return (
    <>
      {!session.online && (
        <Banner icon="offline" class="alarm offline">
          <b>You are offline.</b> {session.reason} Reconnecting…
        </Banner>
      )}
      {trouble && (
        <Banner icon="warning" class="alarm">
          {trouble.text}
        </Banner>
      )}
    </>
  );
}

export function SeeingAs() {
  const { view, borrow } = useTable();
  return (
    <Banner icon="eye" class="borrowed">
      Seeing it as <b>{piece(view, "you")?.name ?? "a spectator"}</b>, less what is sealed from you.{" "}
      <Button class="small" onClick={() => borrow(null)}>
        Back to my view
      </Button>
    </Banner>
  );
}

export function Banner(props: { icon: IconName; class: string; children: ComponentChildren }) {
  return (
    <div class={`banner ${props.class}`} role="alert">
      <Icon name={props.icon} />
      <p>{props.children}</p>
    </div>
  );
}
