// A guided first fight, for each game that has one. The server seats the learner and starts it.

import { enterAs } from "../browser/links";
import type { Client } from "../protocol/client";
import type { GameInfo, Option } from "../protocol/types";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Notices";
import { useAttempt } from "../ui/useAttempt";

export function Lessons({ host, games }: { host: Client; games: readonly GameInfo[] }) {
  return (
    <>
      {games.map(({ id, lesson }) => lesson && <Lesson key={id} host={host} ruleset={id} lesson={lesson} />)}
    </>
  );
}

function Lesson({ host, ruleset, lesson }: { host: Client; ruleset: string; lesson: Option }) {
  const { attempt, busy, problem } = useAttempt();
  const begin = async () => enterAs("seat", await host.request({ kind: "open-lesson", ruleset }));
  return (
    <section class="plate row lesson" aria-label={lesson.label}>
      <p class="entry-words">
        <b>{lesson.label}</b>
        <small>{lesson.hint}</small>
      </p>
      <Button icon="play" class="primary" aria-disabled={busy} onClick={() => busy || attempt(begin)}>
        Learn by playing
      </Button>
      <Problem text={problem} />
    </section>
  );
}
