export { type SkillsOptions, skills } from "../protocols/skills.ts";
