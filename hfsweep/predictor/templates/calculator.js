"use strict";
const byId = (id) => document.getElementById(id);
const model = JSON.parse(byId("model").textContent);
const NUMBER = /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i;
const THOUSANDS_OR_DECIMALS = /^[-+]?[1-9]\d{0,2}([.,])\d{3}$/;
const LARGEST = 1e30;
const short = (number) => Number(number.toPrecision(6));

// Each reader gives what its field adds to the sum, with a flag; or a problem that withholds the result.
function readCategory(field, text) {
  if (text === "") return { adds: field.effects[field.blank], blank: field.choices[field.blank] };
  if (text === "other") return { adds: field.unseen, flag: "A category not seen in training." };
  return { adds: field.effects[Number(text)] };
}

function readNumber(field, text, hasSameUnits) {
  const adds = (value) => field.estimate * (field.edges ? field.edges.filter((edge) => edge <= value).length : value);
  const blank = { adds: adds(field.blank), blank: short(field.blank) };
  if (text === "") return blank;
  const mark = THOUSANDS_OR_DECIMALS.exec(text)?.[1];
  if (mark && mark !== field.decimal) {
    return { problem: `Write ${text.replace(mark, "")} or ${text.replace(mark, field.decimal)}, whichever you mean.` };
  }
  const value = Number(text.replace(",", ".")), size = Math.abs(value);
  if (!NUMBER.test(text) || size > LARGEST) return { problem: "Write a number, with no unit or thousands mark." };
  const isWithin = ([low, high]) => low <= value && value <= high;
  if (field.unknown.includes(value) || field.unknownRanges.some(isWithin)) return blank;
  const isOdd = Boolean(field.plausible && size && (size <= field.plausible[0] || size >= field.plausible[1]));
  if (isOdd && !hasSameUnits) return { isOdd, problem: "Far from the training data. Is it in other units?" };
  const flags = isWithin(field.span) ? [] : [`${value < field.span[0] ? "Below" : "Above"} the training range.`];
  const isOutlier = field.fences && !isWithin(field.fences);
  if (isOutlier) flags.push(`An outlier, taken as ${short(field.replacement)}.`);
  return { isOdd, adds: adds(isOutlier ? field.replacement : value), flag: flags.join(" ") };
}

function riskOf(sum) {
  const expit = (logOdds) => 1 / (1 + Math.exp(-logOdds));
  const risk = model.kind === "cox" ? -Math.expm1(-Math.exp(sum)) : expit(sum);
  if (!model.calibration) return risk;
  const kept = Math.min(Math.max(risk, model.surest), 1 - model.surest);
  return expit(model.calibration[0] + model.calibration[1] * Math.log(kept / (1 - kept)));
}

function shown(risk) {
  if (model.gives === "score") return `Score ${risk.toFixed(3)}, which is not a risk`;
  return `Risk ${risk < 0.001 ? "below 0.1" : risk > 0.999 ? "above 99.9" : (100 * risk).toFixed(1)}%`;
}

function update() {
  const read = model.fields.map((field, position) => {
    const text = byId(`field-${position}`).value.trim().replace("−", "-");
    return field.effects ? readCategory(field, text) : readNumber(field, text, byId(`same-${position}`).checked);
  });
  const count = (has) => read.filter(has).length;
  const blanks = count((each) => "blank" in each), flags = count((each) => each.flag);
  const isEmpty = blanks === read.length;
  read.forEach((each, position) => {
    const filled = "blank" in each && !isEmpty ? `Missing, taken as ${each.blank}.` : "";
    byId(`flag-${position}`).textContent = each.problem || each.flag || filled;
    byId(`flag-${position}`).classList.toggle("quiet", "blank" in each);
    byId(`field-${position}`).setAttribute("aria-invalid", "problem" in each);
    byId(`same-${position}`).parentElement.hidden = !each.isOdd;
    byId(`same-${position}`).checked &&= Boolean(each.isOdd);
  });

  const withheld = count((each) => each.problem) ? "Correct the marked values" : isEmpty && "Enter the values";
  const risk = riskOf(read.reduce((sum, each) => sum + each.adds, model.intercept));
  byId("result").textContent = withheld || shown(risk);
  byId("result").dataset.value = withheld ? "" : risk;
  const cautions = [blanks && `${blanks} of ${read.length} values missing.`, flags && `${flags} flagged.`];
  byId("cautions").textContent = [...(withheld ? [] : cautions), "For research only."].filter(Boolean).join(" ");
}

document.forms[0].addEventListener("input", update);
document.forms[0].addEventListener("submit", (event) => event.preventDefault());
window.addEventListener("pageshow", update);
update();
