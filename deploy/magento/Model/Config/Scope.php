<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Config;

/**
 * The default scope, a website or a store view.
 */
class Scope
{
    public const DEFAULT = 'default';
    public const WEBSITES = 'websites';
    public const STORES = 'stores';

    public function __construct(
        public readonly string $type,
        public readonly int $id,
        public readonly ?string $code,
        public readonly ?Scope $parent,
    ) {
    }

    public function isBelow(Scope $other): bool
    {
        return $this->parent !== null && ($this->parent === $other || $this->parent->isBelow($other));
    }
}
