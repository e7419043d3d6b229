import { open, type Takeback } from "takeback";
import * as vscode from "vscode";

/** The project of each workspace folder. */
export class Projects implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  private byFolder = new Map<string, Takeback>();
  private unwatchers: (() => void)[] = [];

  /** Fires when the list of projects, or the ledger of one of them, may have changed. */
  readonly onDidChange = this.changed.event;

  constructor(private readonly log: vscode.LogOutputChannel) {}

  async reopen(): Promise<void> {
    const opened = new Map<string, Takeback>();
    for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
      await open(uri.fsPath, { timeLimit: 10_000 }).then(
        (project) => opened.set(uri.toString(), project),
        (error: Error) => this.log.error(error),
      );
    }
    this.unwatch();
    this.byFolder = opened;
    this.unwatchers = this.all().map((project) => project.watch(() => this.changed.fire()));
    this.changed.fire();
  }

  /** The open projects. One that holds several workspace folders is listed once. */
  all(): Takeback[] {
    return [...new Map([...this.byFolder.values()].map((each) => [each.project.root, each])).values()];
  }

  /** The project that `document` is in. For a file outside the workspace, it is the first project. */
  of(document: vscode.TextDocument): Takeback | undefined {
    const folder = vscode.workspace.getWorkspaceFolder(document.uri);
    return folder ? this.byFolder.get(folder.uri.toString()) : this.all()[0];
  }

  dispose(): void {
    this.unwatch();
    this.changed.dispose();
  }

  private unwatch(): void {
    this.unwatchers.forEach((unwatch) => unwatch());
  }
}
