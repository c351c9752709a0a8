import { Check, ListFilter } from "lucide-react";
import { Button } from "../../../base/components/Button";
import { Input } from "../../../base/components/Field";
import { Menu, MenuItem } from "../../../base/components/Menu";
import type { Project } from "../../../host/generated";
import styles from "./inbox.module.css";
import { oneProject, useFilter } from "./listing";
import { text } from "./messages";

/** Narrows the inbox by words and, if there are `others`, to the shown project. */
export function Filter({ project, others }: { project: Project; others: boolean }) {
  const filter = useFilter();
  const only = oneProject.useValue();
  const labelFor = (one: boolean) => (one ? text.onlyProject(project.name) : text.allProjects);
  return (
    <search className={styles.filter}>
      <Input
        aria-label={text.filter}
        placeholder={others ? text.filterIn(labelFor(only)) : text.filter}
        value={filter}
        onChange={({ target }) => useFilter.setState(target.value, true)}
        onKeyDown={({ key }) => key === "Escape" && useFilter.setState("", true)}
      />
      {others && (
        <Menu trigger={<Button variant="quiet" icon={ListFilter} aria-label={text.projects} />}>
          {[false, true].map((one) => (
            <MenuItem
              key={labelFor(one)}
              label={labelFor(one)}
              trailing={one === only && <Check aria-hidden />}
              onSelect={() => oneProject.set(one)}
            />
          ))}
        </Menu>
      )}
    </search>
  );
}
