// Every word of the page, in Chinese and English.

export const STRINGS = {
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
  examples: { zh: "示例（由模型编写）", en: "Examples (model-written)" },
  welcome: { zh: "从你的文档里找答案", en: "Find the answer in your documents" },
  stepDocuments: {
    zh: "粘贴文字、拖入文件，或者选一个示例。",
    en: "Paste text, drop files, or pick an example.",
  },
  stepQuestion: { zh: "用中文提问，按回车。", en: "Ask in Chinese and press Enter." },
  stepAnswer: {
    zh: "答案逐字摘自原文，并标出它的位置和依据。",
    en: "The answer is quoted word for word, and marked where it stands.",
  },
  reading: { zh: "正在阅读…", en: "Reading…" },

  // Documents
  readFrom: { zh: "文档", en: "Documents" },
  ownDocuments: { zh: "我的文档", en: "Mine" },
  serverIndex: { zh: "服务器索引", en: "Server's index" },
  addDocument: { zh: "＋ 添加文档", en: "+ Add a document" },
  clear: { zh: "清空", en: "Clear" },
  undo: { zh: "撤销删除", en: "Undo removal" },
  remove: { zh: "删除文档", en: "Remove the document" },
  title: { zh: "标题（可不填）", en: "Title (optional)" },
  documentText: { zh: "文档正文", en: "The document's text" },
  pasteHint: { zh: "在此粘贴文字…", en: "Paste text here…" },
  documentCount: {
    zh: "{count} 篇 · {characters} 字",
    en: "Documents: {count} · characters: {characters}",
  },
  characters: { zh: "{count} 字", en: "Characters: {count}" },
  chooseFiles: { zh: "选择文件，或拖到页面上", en: "Choose files, or drop them on the page" },
  encoding: { zh: "文本编码", en: "Text encoding" },
  dropHere: { zh: "松开即可添加文件", en: "Drop to add the files" },
  uploading: { zh: "正在读取 {name}…", en: "Reading {name}…" },
  scanned: {
    zh: "有 {count} 页只有图片，未能读取。",
    en: "Pages that hold only pictures, and were not read: {count}.",
  },
  indexSize: {
    zh: "索引中有 {count} 篇文档。提问后，这里列出检索到的段落。",
    en: "Documents in the index: {count}. The passages retrieved for a question appear here.",
  },
  document: { zh: "文档 {number}", en: "Document {number}" },
  page: { zh: "第 {number} 页", en: "page {number}" },

  // The answer
  answer: { zh: "答案", en: "Answer" },
  candidate: { zh: "候选答案 {number}", en: "Candidate {number}" },
  candidates: { zh: "候选答案", en: "Candidates" },
  confidence: { zh: "置信度", en: "Confidence" },
  Yes: { zh: "是", en: "Yes" },
  No: { zh: "否", en: "No" },
  Depends: { zh: "视情况而定", en: "It depends" },
  noAnswer: { zh: "这些文档没有回答这个问题。", en: "The documents do not answer this question." },
  noAnswerChance: {
    zh: "模型估计，文档中没有答案的概率为 {chance}。下面是最接近的片段，仅供参考。",
    en: "The model puts the chance that they hold no answer at {chance}. The nearest excerpts are below.",
  },
  nothingToRead: { zh: "没有找到可以阅读的相关文字。", en: "There was no relevant text to read." },
  cannotAbstain: {
    zh: "此模型无法判断文档中是否真有答案。",
    en: "This model cannot tell whether the documents hold an answer at all.",
  },
  copy: { zh: "复制", en: "Copy" },
  copied: { zh: "已复制", en: "Copied" },
  evidence: { zh: "出处与依据", en: "Source and explanation" },
  source: { zh: "原文出处", en: "Source" },
  explanation: { zh: "模型依据", en: "Explanation" },
  wholeText: { zh: "显示全文", en: "Show the whole text" },
  pickCandidate: {
    zh: "选择一个候选答案，查看它在原文中的位置。",
    en: "Pick a candidate to see where it stands.",
  },

  // The explanation
  shares: { zh: "各文档所占的概率", en: "Each document's share of the probability" },
  notRead: { zh: "未细读", en: "not read" },
  boundaries: { zh: "答案从哪里开始，到哪里结束", en: "Where the answer starts and ends" },
  passage: { zh: "段落", en: "Passage" },
  passageOption: {
    zh: "文档 {number} · 第 {start}–{end} 字",
    en: "Document {number} · characters {start}–{end}",
  },
  start: { zh: "起点概率", en: "Start" },
  end: { zh: "终点概率", en: "End" },
  wordHint: {
    zh: "点击一个词，或用左右方向键移动。颜色深浅以本段最大值为准。",
    en: "Click a word, or move with ← and →. Shades are relative to this passage's peak.",
  },
  attention: { zh: "问题与段落之间的注意力", en: "Attention between question and passage" },
  attentionHint: {
    zh: "每一列是段落中的一个词，颜色越深，它越关注该行的问题词。",
    en: "Each column is a word of the passage. The stronger a cell, the more it attends to that row's question word.",
  },

  // Error analysis
  analysisIntro: {
    zh: "上传 dureader predict 的输出和带参考答案的数据文件，逐题对照，找出模型错在哪里。",
    en: "Upload the output of dureader predict and a data file with references, to see where the model goes wrong.",
  },
  predictions: { zh: "预测文件", en: "Predictions" },
  references: { zh: "参考答案文件", en: "References" },
  scorer: { zh: "评分方式", en: "Scorer" },
  analyse: { zh: "分析", en: "Analyse" },
  scoring: { zh: "正在评分…", en: "Scoring…" },
  questionCount: { zh: "问题数", en: "Questions" },
  distribution: { zh: "ROUGE-L 分布", en: "Questions by ROUGE-L" },
  band: {
    zh: "ROUGE-L {low}–{high}：{count} 题",
    en: "ROUGE-L {low}–{high}: {count}",
  },
  filter: { zh: "搜索问题或答案", en: "Search questions and answers" },
  questionType: { zh: "问题类型", en: "Question type" },
  allTypes: { zh: "所有类型", en: "All types" },
  order: { zh: "排序", en: "Order" },
  worstFirst: { zh: "低分在前", en: "Worst first" },
  bestFirst: { zh: "高分在前", en: "Best first" },
  rowCount: { zh: "共 {count} 题", en: "Questions: {count}" },
  more: { zh: "显示更多", en: "Show more" },
  prediction: { zh: "预测答案", en: "Prediction" },
  reference: { zh: "参考答案", en: "Reference" },
  otherReferences: { zh: "其他参考答案（{count}）", en: "Other references ({count})" },
  unpredicted: {
    zh: "有 {count} 题没有预测，按 0 分计。",
    en: "Questions without a prediction, which score 0: {count}.",
  },
  unscored: {
    zh: "有 {count} 条预测没有参考答案，未计分。",
    en: "Predictions without a reference, which are left out: {count}.",
  },
  noPrediction: { zh: "（没有预测）", en: "(no prediction)" },

  // Problems
  needQuestion: { zh: "请先输入问题。", en: "Type a question first." },
  needDocuments: {
    zh: "请先粘贴文字、添加文件，或者选一个示例。",
    en: "Paste some text, add a file or pick an example first.",
  },
  needFiles: { zh: "请选择预测文件和参考答案文件。", en: "Choose both files first." },
  fileTooLarge: {
    zh: "文件超过了 {megabytes} MiB 的上限。",
    en: "The file is over the limit of {megabytes} MiB.",
  },
  wrongEncoding: {
    zh: "不是 {encoding} 文本。请在“文本编码”中改选，再添加一次。",
    en: "Not {encoding} text. Choose its text encoding and add it again.",
  },
  tooLarge: { zh: "内容超过了上限。", en: "That is over a limit." },
  refused: { zh: "无法处理这份输入。", en: "That input cannot be used." },
  busy: { zh: "服务器正忙，请稍后再试。", en: "The server is busy. Try again in a moment." },
  failed: { zh: "服务器出错了。", en: "The server failed." },
  offline: { zh: "连接不上服务器。", en: "The server cannot be reached." },
  retry: { zh: "重试", en: "Try again" },
};
