// The wording of the frame, the question and the documents.

export const ASKING = {
  // The frame
  views: { zh: "视图", en: "Views" },
  askView: { zh: "问答", en: "Ask" },
  analysisView: { zh: "错误分析", en: "Error analysis" },
  otherLanguage: { zh: "English", en: "中文" },
  model: { zh: "模型：{name}", en: "Model: {name}" },

  // Asking
  question: { zh: "问题", en: "Question" },
  questionHint: { zh: "想从文档里知道什么？", en: "Ask your documents, in Chinese" },
  ask: { zh: "提问", en: "Ask" },
  welcome: { zh: "从你的文档里找答案", en: "Find the answer in your documents" },
  welcomeText: {
    zh: "粘贴文字或拖入文件，用中文提问。答案逐字摘自原文，并标出它的位置；文档里没有的，就说没有。",
    en: "Paste text or drop files, and ask in Chinese. The answer is quoted word for word and marked where it stands. If the documents do not hold it, you are told.",
  },
  reading: { zh: "正在阅读…", en: "Reading…" },
  followUpHint: { zh: "继续追问，或换个问题", en: "Follow up, or ask anew" },
  conversation: { zh: "对话", en: "Conversation" },
  startAfresh: { zh: "开始新对话", en: "Start afresh" },
  unanswered: { zh: "没有答案", en: "No answer" },
  stale: {
    zh: "文档已经变了，这个答案可能不再成立。",
    en: "The documents have changed since this answer.",
  },
  askAgain: { zh: "重新提问", en: "Ask again" },
  models: { zh: "模型", en: "Model" },
  builtInModel: { zh: "内置模型", en: "Built-in" },
  fastModel: { zh: "fast（论文网络）", en: "fast (paper)" },
  length: { zh: "答案长度", en: "Length of the answer" },
  lengthAuto: { zh: "长度自动", en: "Any length" },
  lengthShort: { zh: "简短答案", en: "Short" },
  lengthLong: { zh: "完整句子", en: "Sentences" },
  letWrite: {
    zh: "把段落发给 {name}，请它撰写回答",
    en: "Send passages to {name} to write an answer",
  },
  examples: { zh: "示例", en: "Examples" },
  modelWritten: { zh: "（由模型编写）", en: " (model-written)" },
  example_paraphrase: { zh: "换种说法", en: "Other words" },
  example_table: { zh: "查表格", en: "A table" },
  example_steps: { zh: "操作步骤", en: "Steps" },
  example_article: { zh: "查条款", en: "An article" },
  example_verdict: { zh: "是或否", en: "Yes or no" },
  example_refusal: { zh: "文档里没有", en: "Not there" },

  // What is searched
  library: { zh: "查找范围", en: "What is searched" },
  ownDocuments: { zh: "我的文档", en: "Mine" },
  serverIndex: { zh: "服务器索引", en: "Server's index" },
  sampleDocuments: { zh: "示例文档", en: "Examples" },
  searching: { zh: "查找范围：", en: "Searching: " },
  scope_own: {
    zh: "我的文档（{count} 篇，{characters} 字）",
    en: "my documents ({count}; characters: {characters})",
  },
  scope_index: {
    zh: "服务器索引（{count} 篇）",
    en: "the server's index (documents: {count})",
  },
  scope_sample: { zh: "示例文档（{count} 篇）", en: "the examples' documents ({count})" },
  backTo_own: { zh: "回到我的文档", en: "Back to mine" },
  backTo_index: { zh: "回到服务器索引", en: "Back to the index" },
  indexHint: {
    zh: "提问后，这里列出检索到的段落。",
    en: "The passages that match a question appear here.",
  },
  sampleHint: {
    zh: "由模型编写，店铺和产品均为虚构。也可以自己提问。",
    en: "Model-written, about a made-up shop. Ask them your own questions too.",
  },

  // Documents
  addDocument: { zh: "＋ 添加文档", en: "+ Add a document" },
  clear: { zh: "清空", en: "Clear" },
  undo: { zh: "撤销删除（{count}）", en: "Undo removal ({count})" },
  characters: { zh: "{count} 字", en: "characters: {count}" },
  remove: { zh: "删除文档", en: "Remove the document" },
  title: { zh: "标题（可不填）", en: "Title (optional)" },
  documentText: { zh: "文档正文", en: "The document's text" },
  pasteHint: { zh: "在此粘贴文字…", en: "Paste text here…" },
  chooseFiles: { zh: "选择文件，或拖到页面上", en: "Choose files, or drop them on the page" },
  encoding: { zh: "文本编码", en: "Text encoding" },
  detect: { zh: "自动识别", en: "Detect" },
  replaced: {
    zh: "已替换先前的 {name}，可以撤销。",
    en: "Replaced the earlier {name}. Undo brings it back.",
  },
  partlyRead: { zh: "文件中有些内容未能读取。", en: "Some of the file was not read." },
  dropHere: { zh: "松开即可添加文件", en: "Drop to add the files" },
  uploading: { zh: "正在读取 {name}…", en: "Reading {name}…" },
  scanned: {
    zh: "有 {count} 页只有图片，未能读取。",
    en: "Pages that hold only pictures, and were not read: {count}.",
  },
  document: { zh: "文档 {number}", en: "Document {number}" },
  page: { zh: "第 {number} 页", en: "page {number}" },
};
