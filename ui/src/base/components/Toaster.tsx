import { CircleAlert, Info, X } from "lucide-react";
import { useEffect, useState } from "react";
import { dismiss, type Toast, useToasts } from "../feedback/toasts";
import { Button, IconButton } from "./Button";
import styles from "./feedback.module.css";
import { text } from "./messages";

const SHOWN_FOR = 6000;

export function Toaster() {
  const { toasts } = useToasts();
  return (
    <div className={styles.toaster} role="status" aria-live="polite">
      {toasts.map((toast) => (
        <ToastCard key={`${toast.about}:${toast.message}`} toast={toast} />
      ))}
    </div>
  );
}

function ToastCard({ toast }: { toast: Toast }) {
  const [held, setHeld] = useState(false);
  useEffect(() => {
    if (held || toast.failed) return undefined;
    const timer = setTimeout(() => dismiss(toast), SHOWN_FOR);
    return () => clearTimeout(timer);
  }, [toast, held]);
  function act() {
    dismiss(toast);
    toast.action?.run();
  }
  return (
    <div
      className={styles.toast}
      onPointerEnter={() => setHeld(true)}
      onPointerLeave={() => setHeld(false)}
    >
      {toast.failed ? <CircleAlert className={styles.alarm} aria-hidden /> : <Info aria-hidden />}
      <div className={styles.words}>
        <p>{toast.message}</p>
        {toast.detail && <p>{toast.detail}</p>}
      </div>
      {toast.action && <Button onClick={act}>{toast.action.label}</Button>}
      <IconButton icon={X} label={text.dismiss} onClick={() => dismiss(toast)} />
    </div>
  );
}
