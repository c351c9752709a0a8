import { useContributions } from "../app/useContributions";
import { Keys } from "../components/Keys";
import styles from "./settings.module.css";

export function KeyList() {
  const { commands } = useContributions();
  return (
    <dl className={styles.keyList}>
      {commands.map(
        ({ id, title, keys }) =>
          keys && (
            <div key={id}>
              <dt>{title}</dt>
              <dd>
                <Keys keys={keys} />
              </dd>
            </div>
          ),
      )}
    </dl>
  );
}
