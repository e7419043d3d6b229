import type { Problem } from "takeback";
import * as vscode from "vscode";

import { copiesIn, warningOf } from "./copies.js";
import type { Projects } from "./projects.js";

/** How long typing must pause before a document is checked again. */
const PAUSE_MS = 300;

/** The longest document that is checked, in characters. A longer one would hold up other extensions. */
const LENGTH_LIMIT = 4_000_000;

/** Keeps the warnings of open documents in step with their text and with the ledger. */
export function showWarnings(projects: Projects, log: vscode.LogOutputChannel): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection("takeback");
  const due = new Set<vscode.TextDocument>();
  let timer: NodeJS.Timeout | undefined;

  const checkDue = () => {
    for (const document of due) {
      try {
        if (!document.isClosed) collection.set(document.uri, diagnose(document, projects));
      } catch (error) {
        log.error(`cannot check ${document.fileName}:`, error);
      }
    }
    due.clear();
  };
  const schedule = (document: vscode.TextDocument) => {
    // Skip documents that the user cannot edit, such as a file's old version in a diff, or an output channel.
    if (!["file", "untitled"].includes(document.uri.scheme)) return;
    due.add(document);
    clearTimeout(timer);
    timer = setTimeout(checkDue, PAUSE_MS);
  };
  const scheduleAll = () => vscode.workspace.textDocuments.forEach(schedule);

  return vscode.Disposable.from(
    { dispose: () => clearTimeout(timer) },
    collection,
    projects.onDidChange(scheduleAll),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("takeback") && scheduleAll()),
    vscode.workspace.onDidOpenTextDocument(schedule),
    vscode.workspace.onDidChangeTextDocument(({ document }) => schedule(document)),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => collection.delete(uri)),
  );
}

function diagnose(document: vscode.TextDocument, projects: Projects): vscode.Diagnostic[] {
  const [project, text] = [projects.of(document), document.getText()];
  if (!project || text.length > LENGTH_LIMIT) return [];
  const faults = holdsInstructions(document) ? project.vet(text, { scope: "file" }) : [];
  return [...copiesIn(document, projects).map(warningOf), ...faults.map((fault) => ofFault(fault, document))];
}

function holdsInstructions(document: vscode.TextDocument): boolean {
  const globs = vscode.workspace.getConfiguration("takeback", document).get<string[]>("instructionFiles", []);
  return globs.some((pattern) => vscode.languages.match({ pattern }, document) > 0);
}

/** Shows a fault of wording. `vet` can be wrong, so the severity is information and not warning. */
function ofFault({ code, message, help, line = 1 }: Problem, document: vscode.TextDocument): vscode.Diagnostic {
  const { range } = document.lineAt(Math.min(line, document.lineCount) - 1);
  const text = help ? `${message}\n${help}` : message;
  const diagnostic = new vscode.Diagnostic(range, text, vscode.DiagnosticSeverity.Information);
  return Object.assign(diagnostic, { code, source: "takeback" });
}
