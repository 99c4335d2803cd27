import { insist } from "./failure.js";

/** A pool with its rate of the sales. @param {number} carried @param {number} sales @param {number} rate */
export function topUp(carried, sales, rate) {
  const pool = carried + Number((BigInt(sales) * BigInt(rate)) / 10_000n);
  insist(Number.isSafeInteger(sales) && Number.isSafeInteger(pool), "The amounts are too large to check exactly.");
  return pool;
}

/** @param {number} amount @param {number} shares */
export function shareOf(amount, shares) {
  return (amount - (amount % shares)) / shares;
}
