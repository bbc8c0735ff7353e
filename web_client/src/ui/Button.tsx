// Buttons: a plain one, and one that asks before it acts.
import type { ButtonHTMLAttributes } from "preact";
import { useState } from "preact/hooks";
import { Icon, type IconName } from "./Icon";

export function Button({
  icon,
  children,
  ...rest
}: ButtonHTMLAttributes<HTMLButtonElement> & { icon?: IconName }) {
  return (
    <button type="button" {...rest}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function CarefulButton(props: { label: string; question: string; onConfirm(): void }) {
  const [asking, setAsking] = useState(false);
  const confirm = () => {
    setAsking(false);
    props.onConfirm();
  };
  return (
    <>
      <Button class="small" aria-expanded={asking} onClick={() => setAsking(!asking)}>
        {props.label}
      </Button>
      {asking && (
        <div class="careful">
          <p role="alert">{props.question}</p>
          <Button class="small primary" onClick={confirm}>
            Yes, go ahead
          </Button>
        </div>
      )}
    </>
  );
}
