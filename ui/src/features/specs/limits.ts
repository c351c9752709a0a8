export const MAX_FILES_IN_PROMPT = 40;
