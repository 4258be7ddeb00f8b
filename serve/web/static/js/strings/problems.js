// The wording of what can go wrong.

export const PROBLEMS = {
  needQuestion: { zh: "请先输入问题。", en: "Type a question first." },
  needDocuments: {
    zh: "请先粘贴文字、添加文件，或者选一个示例。",
    en: "Paste some text, add a file or pick an example first.",
  },
  needFiles: {
    zh: "请选择预测文件和参考答案文件。",
    en: "Choose the predictions and the references first.",
  },
  chooseAgain: {
    zh: "文件在选定之后有改动，请重新选择。",
    en: "The file has changed. Choose the file again.",
  },
  fileTooLarge: {
    zh: "文件超过了 {megabytes} MiB 的上限。",
    en: "The file is over the limit of {megabytes} MiB.",
  },
  tooLarge: { zh: "内容超过了上限。", en: "That is over a limit." },
  refused: { zh: "无法处理这份输入。", en: "That input cannot be used." },
  busy: { zh: "服务器正忙，请稍后再试。", en: "The server is busy. Try again in a moment." },
  failed: { zh: "服务器出错了。", en: "The server failed." },
  offline: { zh: "连接不上服务器。", en: "The server cannot be reached." },
  retry: { zh: "重试", en: "Try again" },
  details: { zh: "服务器的原话（英文）", en: "The server's own words" },

  // The causes in causes.js
  unknownType: { zh: "不支持这种文件类型。", en: "This type of file cannot be read." },
  oldOrEncrypted: {
    zh: "文件已加密，或是旧版格式。请另存为不带密码的新版格式。",
    en: "The file is encrypted or in an old format. Save it in the current one, without a password.",
  },
  encrypted: {
    zh: "文件已加密。请另存一份不带密码的。",
    en: "The file is encrypted. Save a copy without a password.",
  },
  scannedFile: {
    zh: "文件里没有可读的文字。请先做文字识别，或用 dureader index --ocr 建立索引。",
    en: "The file has no text that can be read. Run it through OCR first, or index it with dureader index --ocr.",
  },
  emptyFile: { zh: "文件里没有内容。", en: "The file holds nothing to read." },
  wrongEncoding: {
    zh: "文本编码不对。请在“文本编码”中改选，或另存为 UTF-8，再添加一次。",
    en: "Its text encoding is another. Choose the right one or save the file as UTF-8, and add it again.",
  },
  notUtf8: {
    zh: "不是 UTF-8 文本。请另存为 UTF-8。",
    en: "This is not UTF-8 text. Save it as UTF-8.",
  },
  damaged: {
    zh: "文件已损坏，或与扩展名不符。",
    en: "The file is damaged, or is not what its name says.",
  },
  badQuotes: {
    zh: "第 {line} 行的引号不成对。",
    en: "The quotation marks in line {line} do not pair.",
  },
  badJson: {
    zh: "第 {line} 行不是有效的 JSON 对象。",
    en: "Line {line} is not a valid JSON object.",
  },
  badRecord: {
    zh: "第 {line} 行（条）记录缺少字段，或字段的格式不对。",
    en: "A field of line or record {line} is missing or wrong.",
  },
  tooManyPages: {
    zh: "文件超过了 {limit} 页的上限。",
    en: "The file is over the limit of {limit} pages.",
  },
  tooDeep: { zh: "文件的层级嵌套太深。", en: "The file nests too deep." },
  tooMuchText: {
    zh: "内容太多，一次读不完。请用 dureader index 为它建立索引。",
    en: "It is more than one question can read. Index it with dureader index.",
  },
  tooManyDocuments: {
    zh: "文档太多或太长。请删去一些，或用 dureader index 建立索引。",
    en: "The documents are too many or too long. Remove some, or index them with dureader index.",
  },
  longQuestion: {
    zh: "问题超过了 {limit} 字的上限。",
    en: "The question is over the limit of {limit} characters.",
  },
  archive: { zh: "请先解压。", en: "Unpack the archive first." },
  otherQuestions: {
    zh: "预测和参考答案没有相同的 question_id。",
    en: "The predictions and the references share no question_id.",
  },
  noReferences: { zh: "文件里没有参考答案。", en: "The file holds no reference answers." },
  repeatedQuestion: {
    zh: "有一个 question_id 出现了两次。",
    en: "A question_id appears twice.",
  },
  mixedFormats: {
    zh: "SQuAD 格式的参考答案要单独分析。",
    en: "Analyse references in SQuAD's format separately.",
  },
  swapped: {
    zh: "预测文件和参考答案文件选反了。",
    en: "The predictions and the references are the wrong way round.",
  },
  longAnswer: {
    zh: "有一个答案太长，像是整篇文档。",
    en: "An answer is too long. Is it a whole document?",
  },
  tooMuchToScore: {
    zh: "数据太多，无法在页面上分析。请用 dureader evaluate。",
    en: "This is too much to analyse here. Use dureader evaluate.",
  },
};
