// The server's messages are in English. These are the causes that the page can word itself.

// The first that matches wins. Named groups become the values of its wording.
const CAUSES = [
  ["unknownType", /unknown file type/],
  ["oldOrEncrypted", /LibreOffice/],
  ["encrypted", /is encrypted/],
  ["scannedFile", /no text layer|through OCR|--ocr/],
  ["emptyFile", /file is empty|holds no text|holds no predictions/],
  ["wrongEncoding", /--encoding|unknown encoding/],
  ["notUtf8", /not UTF-8 text/],
  ["damaged", /damaged|cut short|cannot be read past/],
  ["badQuotes", /line (?<line>\d+): .*quotation marks/],
  ["badJson", /line (?<line>\d+): (not valid|not readable|expected a) JSON/],
  ["tooManyPages", /over the limit of (?<limit>[\d,]+) pages/],
  ["tooDeep", /nest over/],
  ["tooMuchText", /dureader index/],
  ["archive", /unpack the archive/],
  ["otherQuestions", /is among the references/],
  ["noReferences", /no question has 'answers'/],
  ["repeatedQuestion", /appears twice/],
  ["mixedFormats", /only some are in/],
  ["swapped", /the wrong way round/],
  ["longAnswer", /an answer has [\d,]+ characters/],
  ["tooMuchToScore", /dureader evaluate/],
  ["longQuestion", /^question: .* the limit is (?<limit>[\d,]+)/],
  ["tooManyDocuments", /^documents\b.* limit/],
  ["tooLarge", /over the (size )?limit/],
  ["badRecord", /(line|record) (?<line>\d+): /],
];

/** `names` are of the files sent, which the message quotes and which could be anything. */
export function causeOf(message, names) {
  const cause = names.reduce((text, name) => text.replace(name, ""), message);
  for (const [key, pattern] of CAUSES) {
    const found = pattern.exec(cause);
    if (found) return { key, values: { ...found.groups } };
  }
  return null;
}
