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

  // The answer
  candidate: { zh: "候选答案 {number}", en: "Candidate {number}" },
  candidates: { zh: "候选答案", en: "Candidates" },
  confidence: { zh: "置信度", en: "Confidence" },
  quoteConfidence: { zh: "摘录的置信度", en: "Quote's confidence" },
  understood: { zh: "理解为：{text}", en: "Understood as: {text}" },
  unsure: {
    zh: "模型对这个答案没有把握，请对照原文。",
    en: "The model is unsure of this answer. Check it against the source.",
  },
  verdictChance: { zh: "这一判断正确的概率为 {chance}", en: "{chance} likely to be right" },
  noVerdict: {
    zh: "模型无法确定是或否，请看下面的原文。",
    en: "The model is not sure enough to say yes or no. Read the quote.",
  },
  Yes: { zh: "是", en: "Yes" },
  No: { zh: "否", en: "No" },
  Depends: { zh: "视情况而定", en: "It depends" },
  No_Opinion: { zh: "没有观点", en: "No opinion" },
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
  asText: { zh: "显示前后文字", en: "Show the text around it" },
  asTable: { zh: "显示表格", en: "Show the table" },
  partOfTable: { zh: "只显示了表格中邻近的部分。", en: "Only the nearby part of the table is shown." },
  pickCandidate: {
    zh: "选择一个候选答案，查看它在原文中的位置。",
    en: "Pick a candidate to see where it stands.",
  },

  // The written answer
  writtenBy: { zh: "{name} 撰写的回答", en: "Written by {name}" },
  writing: { zh: "正在撰写…", en: "Writing…" },
  writtenHint: {
    zh: "引文都已在原文中找到，但措辞出自语言模型。",
    en: "Each quote was found in the documents. The wording is the language model's.",
  },
  unwritten_no_passages: {
    zh: "没有相关段落，因此没有撰写。",
    en: "There were no passages to write from.",
  },
  unwritten_no_answer: {
    zh: "语言模型在这些段落中没有找到答案。",
    en: "The language model found no answer in the passages.",
  },
  unwritten_quote_not_found: {
    zh: "它的引文在原文中找不到，因此不予显示。",
    en: "It is withheld, because it quotes words that the documents do not hold.",
  },
  unwritten_number_not_quoted: {
    zh: "它写出了引文中没有的数字，因此不予显示。",
    en: "It is withheld, because it gives a number that none of its quotes does.",
  },
  unwritten_timeout: { zh: "语言模型没有及时回复。", en: "The language model did not reply in time." },
  unwritten_busy: {
    zh: "等待撰写的问题太多，请稍后再试。",
    en: "Too many questions are waiting for it. Try again in a moment.",
  },
  unwritten_rate_limited: {
    zh: "语言模型限制了请求频率，请稍后再试。",
    en: "The language model is limiting its rate. Try again in a moment.",
  },
  unwritten_unreachable: { zh: "连接不上语言模型。", en: "The language model cannot be reached." },
  unwritten_other: {
    zh: "语言模型没有给出可用的回复。",
    en: "The language model gave no usable reply.",
  },

  // The explanation
  boundaries: { zh: "答案从哪里开始，到哪里结束", en: "Where the answer starts and ends" },
  start: { zh: "起点概率", en: "Start" },
  end: { zh: "终点概率", en: "End" },
  wordHint: {
    zh: "点击一个词，或用左右方向键移动。颜色深浅以本段最大值为准。",
    en: "Click a word, or move with ← and →. Shades are relative to this passage's peak.",
  },
  attention: { zh: "段落中的词与问题的关联", en: "How these words bear on the question" },
  attentionHint: {
    zh: "每一列是段落中的一个词，颜色越深，它与该行问题词的关联越强。点击一列查看数值。",
    en: "Each column is a word of the passage. The stronger a cell, the more it bears on that row's question word. Pick a column for its figures.",
  },
  considered: { zh: "比较过的段落及其得分", en: "The passages considered, and their scores" },
  notRead: {
    zh: "网络没有逐词阅读这一段，它是按与问题的用词重合等特征入选的。",
    en: "The network did not read this passage word by word. It was chosen on other signals, such as its words in common with the question.",
  },
  whyRefused: {
    zh: "模型认为这些段落都没有回答问题，以下只是其中最接近的。",
    en: "The model thinks that none of these passages answers. They are only the nearest.",
  },
  why_only: { zh: "可供选择的只有这一段。", en: "There was only this passage to choose." },
  why_highest: {
    zh: "这一段得分最高，为 {share}，其次是 {rival}。",
    en: "Its passage scored highest, {share} against {rival} for the next.",
  },
  why_lower: {
    zh: "这一段得分 {share}，低于最高的 {rival}。",
    en: "Its passage scored {share}, below the best one's {rival}.",
  },
  why_other: {
    zh: "另一段得分更高（{rival}），这一段（{share}）因其他原因胜出，例如日期更晚。",
    en: "Another passage scored more, {rival} against {share}. This one won on other grounds, such as a later date.",
  },
  method_span: { zh: "答案是其中的一个片段。", en: "The answer is a span of it." },
  method_sentences: {
    zh: "答案是其中最可能回答问题的句子。",
    en: "The answer is its likeliest sentences.",
  },
  method_steps: { zh: "答案是它所在的整组步骤。", en: "The answer is the whole list of steps there." },
  method_cell: {
    zh: "答案是这一行中与问题最相符的单元格。",
    en: "The answer is the cell of that row which best fits the question.",
  },
  method_row: { zh: "答案是表格中的这一整行。", en: "The answer is that whole row of the table." },
  method_article: { zh: "答案是它所在的整个条款。", en: "The answer is the whole article there." },
  method_entry: { zh: "答案是它所在的整条问答。", en: "The answer is the whole entry there." },
  lookedUp_article: {
    zh: "问题点明了条款的编号，因此直接按编号查找，没有运行网络。",
    en: "The question names an article, so it was looked up by its number. No network ran.",
  },
  lookedUp_entry: {
    zh: "文档里有一模一样的问题，因此直接给出它的回答，没有运行网络。",
    en: "The documents hold this very question, so its entry is the answer. No network ran.",
  },

  // Error analysis
  analysisIntro: {
    zh: "上传 dureader predict 的输出和带参考答案的数据文件，逐题对照，找出模型错在哪里。",
    en: "Upload the output of dureader predict and a data file with references, to see where the model goes wrong.",
  },
  predictions: { zh: "预测文件", en: "Predictions" },
  references: { zh: "参考答案文件（可多选）", en: "References (one or more)" },
  scorer: { zh: "评分方式", en: "Scorer" },
  analyse: { zh: "分析", en: "Analyse" },
  scoring: { zh: "正在评分…", en: "Scoring…" },
  questionCount: { zh: "问题数", en: "Questions" },
  verdictsRight: { zh: "是非判断正确", en: "Verdicts right" },
  distribution: { zh: "ROUGE-L 分布", en: "Questions by ROUGE-L" },
  band: {
    zh: "ROUGE-L {low}–{high}：{count} 题",
    en: "ROUGE-L {low}–{high}: {count}",
  },
  filter: { zh: "搜索问题或答案", en: "Search questions and answers" },
  questionSource: { zh: "数据来源", en: "Source" },
  allSources: { zh: "所有来源", en: "All sources" },
  questionType: { zh: "问题类型", en: "Question type" },
  allTypes: { zh: "所有类型", en: "All types" },
  order: { zh: "排序", en: "Order" },
  worstFirst: { zh: "低分在前", en: "Worst first" },
  bestFirst: { zh: "高分在前", en: "Best first" },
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
