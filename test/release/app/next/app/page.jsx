"use client";

import { useEffect, useState } from "react";
import { namesOrError } from "../../page.mjs";

export default function Page() {
  const [names, setNames] = useState("");
  useEffect(() => void namesOrError().then(setNames), []);
  return <output>{names}</output>;
}
