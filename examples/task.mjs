// The job that each adapter's example gives to its model.
export const FILES = { "orders.csv": "tea,3\ncake,5\ntea,4\n" };
export const QUESTION = "How many rows of orders.csv are about tea?";
export const { MODEL } = process.env;

if (!MODEL) throw new Error("Set MODEL, and the other variables in this example's first line.");
