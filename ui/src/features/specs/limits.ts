export const MOST_FILES_IN_PROMPT = 40;
