// Picks a text file. The server reads it, since it knows every encoding that people save in.
import type { Client } from "../protocol/client";
import { checkSize } from "../protocol/codec";
import { Icon } from "../ui/Icon";
import { Problem } from "../ui/Notices";
import { useAttempt } from "../ui/useAttempt";

interface Props {
  client: Client;
  label: string;
  onRead(text: string, name: string): void;
}

export function FileButton({ client, label, onRead }: Props) {
  const { attempt, problem } = useAttempt();
  const read = async (input: HTMLInputElement) => {
    const file = input.files?.[0];
    input.value = ""; // so that the same file, once mended, can be picked again
    if (!file) return;
    checkSize(file.size);
    const data = new Uint8Array(await file.arrayBuffer());
    onRead((await client.request({ kind: "read-file", data })).text, file.name);
  };
  return (
    <>
      <label class="button small file">
        <input type="file" onChange={({ currentTarget }) => attempt(() => read(currentTarget))} />
        <Icon name="scroll" />
        {label}
      </label>
      <Problem text={problem} />
    </>
  );
}
