import * as vscode from "vscode";

import { reinstate, withdrawSelection } from "./commands.js";
import { offerFixes } from "./fixes.js";
import { Projects } from "./projects.js";
import { showLedger } from "./view.js";
import { showWarnings } from "./warnings.js";

export async function activate({ subscriptions }: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("takeback", { log: true });
  const projects = new Projects(log);
  subscriptions.push(
    log,
    projects,
    showWarnings(projects, log),
    offerFixes(projects),
    showLedger(projects),
    vscode.commands.registerCommand("takeback.withdrawSelection", () => withdrawSelection(projects)),
    vscode.commands.registerCommand("takeback.reinstate", reinstate),
    vscode.commands.registerCommand("takeback.refresh", () => projects.reopen()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => projects.reopen()),
  );
  await projects.reopen();
}
