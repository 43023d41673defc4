import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/vendor/", ".venv/"] },
  js.configs.recommended,
  { files: ["scripts/*.js"], languageOptions: { globals: globals.node } },
  {
    files: ["src/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      // Prevents XSS: user-supplied text must never be parsed as HTML.
      "no-restricted-syntax": [
        "error",
        "Identifier[name=/^(innerHTML|outerHTML|insertAdjacentHTML)$/]",
        "TemplateElement[value.raw=/dangerouslySetInnerHTML/]",
      ],
    },
  },
];
