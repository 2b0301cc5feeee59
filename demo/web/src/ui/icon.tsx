const PATHS = {
  arrow: "M5 12h14M13 6l6 6-6 6",
  bolt: "M13 3 5 14h6l-1 7 8-11h-6z",
  branch:
    "M12 21v-7c0-3-6-3-6-7M12 14c0-3 6-3 6-7M6 3a2 2 0 1 0 0 4 2 2 0 0 0 0-4M18 3a2 2 0 1 0 0 4 2 2 0 0 0 0-4",
  chat: "M4 5h16v11h-9l-4 4v-4H4z",
  check: "m5 12.5 4.5 4.5L19 7.5",
  chevron: "m9 6 6 6-6 6",
  chip: "M7 7h10v10H7zM10 3v4M14 3v4M10 17v4M14 17v4M3 10h4M3 14h4M17 10h4M17 14h4",
  close: "M6 6l12 12M18 6 6 18",
  columns: "M5 20V11M12 20V4M19 20v-6",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  file: "M6 3h8l4 4v14H6zM14 3v4h4",
  info: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 11v5M12 8v.01",
  menu: "M4 7h16M4 12h16M4 17h16",
  moon: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5",
  panel: "M4 5h16v14H4zM14 5v14",
  peak: "m3 19 6.5-13 4 7.5L16 10l5 9z",
  play: "M8 5v14l11-7z",
  plus: "M12 5v14M5 12h14",
  reload: "M20 12a8 8 0 1 1-2.6-5.9L20 8.5M20 3.5v5h-5",
  stop: "M6 6h12v12H6z",
  sun: "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.4 1.4M17.6 17.6 19 19M5 19l1.4-1.4M17.6 6.4 19 5",
  thought: "M12 4c.6 4.8 3.2 7.4 8 8-4.8.6-7.4 3.2-8 8-.6-4.8-3.2-7.4-8-8 4.8-.6 7.4-3.2 8-8",
  trash: "M5 7h14M10 7V4h4v3M7 7l1 13h8l1-13",
  upload: "M12 16V5M7 9l5-5 5 5M5 20h14",
  warning: "M12 4 3 20h18zM12 10v4M12 17v.01",
};

export type IconName = keyof typeof PATHS;

export const Icon = ({ name }: { name: IconName }) => (
  <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
);

interface IconButtonProps {
  icon: IconName;
  label: string;
  class?: string;
  onClick(): void;
}

export const IconButton = ({ icon, label, onClick, class: extra = "" }: IconButtonProps) => (
  <button type="button" class={`icon-button ${extra}`} aria-label={label} title={label} onClick={onClick}>
    <Icon name={icon} />
  </button>
);
