// Links to hand out. GMs stream, so a link or its QR code appears only when asked for; copying shows nothing.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { copy } from "../browser/device";
import type { Invitation, Reissue } from "../protocol/types";
import { Button, CarefulButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Problem } from "../ui/Notices";
import { useAttempt } from "../ui/useAttempt";
import { useReply } from "../ui/useReply";
import { useTable } from "./context";

const QUIET_ZONE = 4;

export function Invite() {
  const { session, close } = useTable();
  const [replaced, setReplaced] = useState(0);
  const { reply, refusal } = useReply(session, { kind: "invite" }, { after: replaced });
  const { attempt, problem } = useAttempt();
  const [players, watch] = ["players", "watch"].map((role) =>
    reply?.links.find((link) => link.role === role),
  );
  const replace = (link: "players" | "watch", question: string) => (
    <CarefulButton
      label="Replace"
      question={question}
      onConfirm={() => attempt(() => session.reissue(link).then(() => setReplaced(replaced + 1)))}
    />
  );
  return (
    <Dialog title="Invite" onClose={close}>
      <Problem
        text={problem || refusal || (session.online ? "" : "The links will come when you are back online.")}
      />
      {reply?.note && <p class="question">{reply.note}</p>}
      {players && (
        <LinkBox
          key={players.url}
          title="Players"
          about="One link for all. Each gives a name and picks a character."
          link={players}
        >
          {replace("players", "Nobody new can join by the old link. Those who are seated keep their seats.")}
        </LinkBox>
      )}
      {watch && (
        <>
          <LinkBox
            key={watch.url}
            title="Spectators"
            about="They see what is public, and can change nothing."
            link={watch}
          >
            {replace("watch", "Spectators and overlays on the old link are cut off.")}
          </LinkBox>
          <LinkBox
            title="Stream overlay"
            about="For a browser source in OBS, at 1920 × 1080. Its background is transparent."
            link={{ role: "watch", url: watch.url.replace("#", "?overlay#") }}
          />
        </>
      )}
      <div>
        <h3 class="eyebrow">Game masters</h3>
        <div class="row">
          <NewLink
            link="second-gm"
            label="Add a second GM"
            question="Whoever has this link sees and can do all that you can."
          />
          <NewLink
            link="seat"
            label="Replace my own link"
            question="Your present link stops working everywhere. This tab carries on with the new one."
          />
        </div>
      </div>
    </Dialog>
  );
}

/** Issues a link that the server cannot show a second time. */
export function NewLink(props: { link: Reissue["link"]; seat?: string; label: string; question: string }) {
  const { session } = useTable();
  const [issued, setIssued] = useState<Invitation>();
  const { attempt, problem } = useAttempt();
  const issue = async () => setIssued((await session.reissue(props.link, props.seat)).links[0]);
  return (
    <>
      <CarefulButton label={props.label} question={props.question} onConfirm={() => attempt(issue)} />
      <Problem text={problem} />
      {issued && (
        <LinkBox
          key={issued.url}
          title="The new link"
          about="Take it now: it cannot be shown again."
          link={issued}
        />
      )}
    </>
  );
}

function LinkBox(props: { title: string; about: string; link: Invitation; children?: ComponentChildren }) {
  const { url, qr } = props.link;
  const [shown, setShown] = useState(false);
  const [copied, setCopied] = useState<boolean>();
  return (
    <section class="link-box" aria-label={props.title}>
      <h3>{props.title}</h3>
      <p class="hint">{props.about}</p>
      <div class="row">
        <Button
          icon={copied ? "check" : "copy"}
          class="small primary"
          onClick={() => copy(url).then(setCopied)}
        >
          <span aria-live="polite">{copied ? "Copied" : "Copy link"}</span>
        </Button>
        <Button icon={shown ? "hidden" : "eye"} class="small" onClick={() => setShown(!shown)}>
          {shown ? "Hide" : qr ? "Show QR code" : "Show link"}
        </Button>
        {props.children}
      </div>
      {copied === false && (
        <Problem text="This browser would not copy it. Show the link, and copy it by hand." />
      )}
      {shown && qr && <QrCode rows={qr} />}
      {shown && <code class="link">{url}</code>}
    </section>
  );
}

function QrCode({ rows }: { rows: readonly string[] }) {
  const size = rows.length + 2 * QUIET_ZONE;
  const modules = rows.flatMap((row, y) =>
    [...row].map((bit, x) => (bit === "1" ? `M${x} ${y}h1v1h-1z` : "")),
  );
  return (
    <svg
      class="qr"
      viewBox={`${-QUIET_ZONE} ${-QUIET_ZONE} ${size} ${size}`}
      role="img"
      aria-label="The link as a QR code"
    >
      <path d={modules.join("")} />
    </svg>
  );
}
