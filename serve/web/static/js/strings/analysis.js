// The wording of error analysis.

export const ANALYSIS = {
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
};
