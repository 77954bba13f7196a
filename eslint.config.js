import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";

const MARKUP = "Users' text must stay text. Build elements with h() and fill().";

export default defineConfig({
  files: ["service/web/**/*.js"],
  extends: [js.configs.recommended],
  languageOptions: { globals: globals.browser },
  rules: {
    eqeqeq: "error",
    "max-lines": ["error", 300],
    "no-var": "error",
    "prefer-const": "error",
    "no-restricted-properties": [
      "error",
      ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
        property,
        message: MARKUP,
      })),
    ],
  },
});
