<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\CatalogRules;

/**
 * Another running rule that covers some of the same products.
 */
class Overlap
{
    public function __construct(
        private readonly Rule $rule,
        private readonly int $sharedCount,
    ) {
    }

    /** @return \Storehand\Companion\Api\Data\CatalogRules\Rule */
    public function getRule(): Rule
    {
        return $this->rule;
    }

    /** @return int */
    public function getSharedCount(): int
    {
        return $this->sharedCount;
    }
}
