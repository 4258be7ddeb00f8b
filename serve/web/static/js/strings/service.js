// The wording of a shared service: keys, collections, marks and the admin's view.

export const SERVICE = {
  keyNeeded: { zh: "请输入访问密钥", en: "Enter your key" },
  enter: { zh: "进入", en: "Enter" },
  changeKey: { zh: "更换密钥", en: "Change the key" },
  wrongKey: { zh: "密钥不对，请重新输入。", en: "That key is not valid." },
  forbidden: { zh: "没有权限这样做。", en: "You may not do that." },
  gone: { zh: "这条记录已经不存在。", en: "That is no longer there." },
  notSaved: { zh: "未能保存，服务器的磁盘可能已满。", en: "It was not saved. The server's disk may be full." },
  collection: { zh: "文档库", en: "Collection" },
  scope_titled: { zh: "{title}（{count} 篇）", en: "{title} (documents: {count})" },
  welcomeShared: { zh: "有问题，问文档", en: "Ask the documents" },
  welcomeSharedText: {
    zh: "用中文提问。答案逐字摘自原文，并标出它的位置；文档里没有的，就说没有。",
    en: "Ask in Chinese. The answer is quoted word for word and marked where it stands. If the documents do not hold it, you are told.",
  },

  // Under an answer
  isItRight: { zh: "问题会被记录。这个答案对吗？", en: "Questions are logged. Is this answer right?" },
  right: { zh: "对", en: "Right" },
  wrong: { zh: "不对", en: "Wrong" },
  thanks: { zh: "已记下，谢谢。", en: "Noted, thank you." },
  passedOn: { zh: "这个问题已记录，管理员会看到。", en: "The question was logged for the admin." },
  corrected: { zh: "这是管理员的更正。", en: "This is an admin's correction." },
  unsureCorrection: {
    zh: "这条更正针对的问题和你问的不完全一样，请留意。",
    en: "This correction is for a question that may differ from yours.",
  },
  correctionOf: { zh: "管理员对“{question}”的更正", en: "An admin's correction for “{question}”" },

  // The admin's view
  reviewView: { zh: "管理", en: "Review" },
  loading: { zh: "请稍候…", en: "One moment…" },
  questionsAsked: { zh: "待处理的问题", en: "Missed questions" },
  allQuestions: { zh: "显示全部", en: "Show all" },
  noQuestions: {
    zh: "没有。配置了 log: true 之后，未能回答或被标为不对的问题会列在这里。",
    en: "None. With log: true, those that are refused or marked wrong appear here.",
  },
  askedCounts: {
    zh: "问了 {count} 次 · 未回答 {abstained} 次 · 被标为不对 {wrong} 次",
    en: "Asked: {count} · refused: {abstained} · marked wrong: {wrong}",
  },
  correct: { zh: "更正", en: "Correct" },
  rightAnswer: { zh: "正确的答案", en: "The right answer" },
  sourceHint: {
    zh: "自己写，或选一段原文。没有出处的更正，所有能使用此文档库的人都看得到。",
    en: "Write it, or pick a passage. A correction with no source is shown to all who use this collection.",
  },
  findPassages: { zh: "查找原文", en: "Find passages" },
  pick: { zh: "选这段", en: "Pick" },
  save: { zh: "保存", en: "Save" },
  saved: { zh: "已保存，立即生效。", en: "Saved. It answers from now on." },
  corrections: { zh: "已有的更正", en: "Corrections" },
  edit: { zh: "修改", en: "Edit" },
  delete: { zh: "删除", en: "Delete" },
  forEveryone: { zh: "没有出处，所有人可见。", en: "No source. Everyone gets it." },
  forReadersOf: { zh: "出自 {source}，能看该文档的人可见。", en: "From {source}. Its readers get it." },
  passageChanged: {
    zh: "原文已改动或删除，这条更正已停用。请核对后重新保存。",
    en: "Its source has changed or gone, so it no longer answers. Check it and save it again.",
  },
  exportSheet: { zh: "导出表格", en: "Export a spreadsheet" },
  exportCheck: { zh: "导出 check 文件", en: "Export a check file" },
  exportTraining: { zh: "导出训练数据", en: "Export training data" },
};
