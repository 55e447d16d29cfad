import type { JSX } from "preact";
import { useTask } from "../state/task.ts";
import { Progress } from "../ui/Progress.tsx";

const loadEditor = () => import("./TextEditor.tsx");

/** The editor is large, so it loads when it is first shown. */
export function TextView(): JSX.Element {
  const task = useTask(loadEditor);
  const TextEditor = task.result?.TextEditor;
  return TextEditor ? <TextEditor /> : <Progress task={task} doing="Loading the editor" />;
}
