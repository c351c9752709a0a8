import { LogOut } from "lucide-react";
import { Button } from "../../../base/components/Button";
import { forgetToken } from "../../../host/browser/token";
import { text } from "./messages";
import styles from "./remote.module.css";

function signOut() {
  forgetToken();
  location.reload();
}

export function BrowserPage() {
  return (
    <>
      <p className={styles.about}>{text.browserAbout(location.host)}</p>
      <Button icon={LogOut} onClick={signOut}>
        {text.signOut}
      </Button>
    </>
  );
}
