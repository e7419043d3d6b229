/** The commands that write to the ledger. When one throws, the editor shows the error to the user. */

import type { Receipt } from "takeback";
import * as vscode from "vscode";

import type { Projects } from "./projects.js";
import type { Item } from "./view.js";

export async function withdrawSelection(projects: Projects): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const claim = editor?.document.getText(editor.selection).trim();
  if (!editor || !claim) throw new Error("Select the claim that you want to withdraw.");
  const project = projects.of(editor.document);
  if (!project) throw new Error("Open the folder of the project that the claim belongs to.");

  const title = "Withdraw a claim of your own";
  const because = await askReason(title, "What disproved it?");
  if (because === undefined) return;
  const prompt = "What holds instead? You may leave this empty.";
  const instead = await vscode.window.showInputBox({ title, prompt, ignoreFocusOut: true });
  if (instead === undefined) return;
  confirm("Withdrawn as", project.withdraw(claim, { because, instead: instead.trim() || undefined }));
}

export async function reinstate({ subject }: Item): Promise<void> {
  if (!subject) return;
  const because = await askReason("Reinstate a claim", "Why was the withdrawal wrong?");
  if (because === undefined) return;
  const { id, claim } = subject.withdrawal;
  subject.project.reinstate(id, { because, claim }).forEach((receipt) => confirm("Reinstated by", receipt));
}

function askReason(title: string, prompt: string): Thenable<string | undefined> {
  const validateInput = (text: string) => (text.trim() ? undefined : "A reason is needed.");
  return vscode.window.showInputBox({ title, prompt, validateInput, ignoreFocusOut: true });
}

function confirm(done: string, { id, warnings }: Receipt): void {
  void vscode.window.showInformationMessage(`${done} ${id}`);
  for (const { file, message, help } of warnings) {
    void vscode.window.showWarningMessage([file, message, help].filter(Boolean).join(": "));
  }
}
