import type { ComponentChildren } from "preact";
import { Icon, type IconName } from "./icon.tsx";

interface NoticeProps {
  title: string;
  tone?: "info" | "error";
  icon?: IconName;
  children?: ComponentChildren;
  actions?: ComponentChildren;
}

export const Notice = ({ title, tone = "info", icon, children, actions }: NoticeProps) => (
  <div class={`notice ${tone}`} role={tone === "error" ? "alert" : "status"}>
    <Icon name={icon ?? (tone === "error" ? "warning" : "info")} />
    <div>
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {actions && <div class="actions">{actions}</div>}
    </div>
  </div>
);
