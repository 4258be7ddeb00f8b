// Every word of the page, in Chinese and English.

import { ANALYSIS } from "./strings/analysis.js";
import { ANSWERS } from "./strings/answers.js";
import { ASKING } from "./strings/asking.js";
import { PROBLEMS } from "./strings/problems.js";
import { SERVICE } from "./strings/service.js";

export const STRINGS = { ...ASKING, ...ANSWERS, ...ANALYSIS, ...PROBLEMS, ...SERVICE };
