// The wording of an answer and its explanation.

export const ANSWERS = {
  // The answer
  candidate: { zh: "候选答案 {number}", en: "Candidate {number}" },
  candidates: { zh: "候选答案", en: "Candidates" },
  confidence: { zh: "置信度", en: "Confidence" },
  quoteConfidence: { zh: "摘录的置信度", en: "Quote's confidence" },
  understood: { zh: "理解为：{text}", en: "Understood as: {text}" },
  asTyped: { zh: "按原话提问", en: "Ask as typed" },
  computedFrom: { zh: "由以下原文算出：", en: "Worked out from these quotes:" },
  original: { zh: "打开原文", en: "Open the original" },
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
  partOfTable: {
    zh: "只显示了表格中邻近的部分。",
    en: "Only the nearby part of the table is shown.",
  },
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
  onlyWritten: {
    zh: "阅读模型自己没有找到答案。",
    en: "The reader alone found no answer.",
  },
  unwritten_sure: {
    zh: "阅读模型已有把握，因此没有发送任何内容。",
    en: "The reader is sure of its answer, so nothing was sent.",
  },
  unwritten_key: {
    zh: "语言模型不接受密钥（状态 {status}）。请管理员检查 DUREADER_LLM_API_KEY。",
    en: "The language model refused the key (status {status}). The operator should check DUREADER_LLM_API_KEY.",
  },
  unwritten_address: {
    zh: "找不到这个语言模型（状态 {status}）。请管理员检查 --llm 和 --llm-model。",
    en: "The language model was not found (status {status}). The operator should check --llm and --llm-model.",
  },
  unwritten_failed: {
    zh: "语言模型的服务器出错了（状态 {status}）。请稍后再试，或请管理员查看它的日志。",
    en: "The language model's server failed (status {status}). Try again later, or ask the operator to read its log.",
  },
  unwritten_request: {
    zh: "语言模型拒绝了请求（状态 {status}）。本服务器的日志里有提示。",
    en: "The language model refused the request (status {status}). This server's log has a hint.",
  },
  unwritten_cut_off: {
    zh: "语言模型还没答完就用尽了长度。管理员可以用 --llm-option 放宽长度或关闭思考。",
    en: "The language model ran out of tokens. With --llm-option, the operator can give it more or turn its thinking off.",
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
  unwritten_timeout: {
    zh: "语言模型没有及时回复。",
    en: "The language model did not reply in time.",
  },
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
  method_steps: {
    zh: "答案是它所在的整组步骤。",
    en: "The answer is the whole list of steps there.",
  },
  method_cell: {
    zh: "答案是这一行中与问题最相符的单元格。",
    en: "The answer is the cell of that row which best fits the question.",
  },
  method_row: { zh: "答案是表格中的这一整行。", en: "The answer is that whole row of the table." },
  method_article: { zh: "答案是它所在的整个条款。", en: "The answer is the whole article there." },
  method_entry: { zh: "答案是它所在的整条问答。", en: "The answer is the whole entry there." },
  lookedUp_article: {
    zh: "问题点明了条款的编号，因此按编号查找。",
    en: "The question names an article, so it was looked up by its number.",
  },
  lookedUp_entry: {
    zh: "文档里有一模一样的问题，因此直接给出它的回答。",
    en: "The documents hold this very question, so its entry is the answer.",
  },
};
