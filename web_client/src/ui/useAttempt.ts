// Something that the user sets off and that may be refused: whether it is under way, and why it failed.
import { useState } from "preact/hooks";
import { reasonOf } from "./words";

export function useAttempt() {
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState("");
  const attempt = async (work: () => Promise<unknown>) => {
    setBusy(true);
    setProblem("");
    try {
      await work();
    } catch (error) {
      setProblem(reasonOf(error));
    }
    setBusy(false);
  };
  return { attempt, busy, problem, clear: () => setProblem("") };
}
