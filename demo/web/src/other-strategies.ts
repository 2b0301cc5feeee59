export { direct, planExecute, reflexion, rewoo, treeOfThoughts } from "sele";
