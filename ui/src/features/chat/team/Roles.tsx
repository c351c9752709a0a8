import { ChevronRight, MessageSquarePlus, ShieldCheck, UsersRound } from "lucide-react";
import { create } from "zustand";
import { Button, IconButton } from "../../../base/components/Button";
import { CopyButton } from "../../../base/components/CopyButton";
import { Dialog } from "../../../base/components/Dialog";
import { ErrorNotice, Notice } from "../../../base/components/ErrorNotice";
import { QueryView } from "../../../base/components/QueryView";
import { useAction } from "../../../base/components/useAction";
import { call } from "../../../host/client/calls";
import { filesOf, useHostQuery } from "../../../host/client/queries";
import type { Roles, ShownRole, WorkspaceId } from "../../../host/generated";
import { openChat } from "../../../model/chats";
import { reviewTrust } from "../trust/TrustDialog";
import { text } from "./messages";
import styles from "./roles.module.css";

const useOpen = create<WorkspaceId | null>(() => null);

export const showRoles = (workspace: WorkspaceId) => useOpen.setState(workspace);
const close = () => useOpen.setState(null);

export function RolesButton({ workspace }: { workspace: WorkspaceId }) {
  return (
    <IconButton icon={UsersRound} label={text.showRoles} onClick={() => showRoles(workspace)} />
  );
}

export function RolesDialog() {
  const workspace = useOpen();
  return workspace && <Listing workspace={workspace} />;
}

function Listing({ workspace }: { workspace: WorkspaceId }) {
  return (
    <Dialog title={text.roles} wide onClose={close}>
      <QueryView query={useHostQuery(filesOf(workspace), "role.list", { workspace })}>
        {(roles) => <Contents workspace={workspace} {...roles} />}
      </QueryView>
    </Dialog>
  );
}

function Contents({ workspace, roles, problems, folder }: Roles & { workspace: WorkspaceId }) {
  const begin = useAction(async (role: string) => {
    const chat = await call("role.chat", { workspace, role });
    close();
    openChat(chat);
  });
  function trust() {
    close();
    reviewTrust(workspace);
  }
  return (
    <>
      <ul className={styles.roles}>
        {roles.map((role) => (
          <li key={`${role.trusted} ${role.name} ${role.text}`} aria-label={role.name}>
            <RoleFile role={role} />
            {role.trusted ? (
              <Button
                icon={MessageSquarePlus}
                disabled={begin.isPending}
                onClick={() => begin.mutate(role.name)}
              >
                {text.newChat}
              </Button>
            ) : (
              <Button icon={ShieldCheck} onClick={trust}>
                {text.trust}
              </Button>
            )}
          </li>
        ))}
      </ul>
      {problems.map(({ path, line, message }) => (
        <Notice key={path} tone="warning" message={`${path}:${line}`} hint={message} />
      ))}
      {begin.error && <ErrorNotice failure={begin.error} />}
      <p className={styles.where}>{text.whereRolesGo(folder)}</p>
    </>
  );
}

function RoleFile({ role }: { role: ShownRole }) {
  const facts = [
    text.origins[role.origin],
    role.readOnly ? text.readOnly : text.writes,
    role.model,
    !role.trusted && text.untrusted,
  ];
  return (
    <details>
      <summary>
        <ChevronRight aria-hidden />
        <span>
          <span className="truncate">
            <strong>{role.name}</strong> {role.description}
          </span>
          <small className="truncate">{facts.filter(Boolean).join(" · ")}</small>
        </span>
      </summary>
      <div className={styles.file}>
        <pre>{role.text}</pre>
        <CopyButton label={text.copyRole} value={role.text} />
      </div>
    </details>
  );
}
