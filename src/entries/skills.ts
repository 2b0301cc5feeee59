export { type SkillsOptions, skills } from "../integrations/skills.ts";
