<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Returns;

use Magento\Framework\Exception\LocalizedException;
use Storehand\Companion\Model\OptionalModules;

/**
 * The RMA extension or its fork, whichever is enabled. Their classes and resources differ only in the prefix.
 */
class Extension
{
    private const MODULES = ['Magenx_Rma', 'MageOS_RMA'];

    public function __construct(private readonly OptionalModules $modules)
    {
    }

    public function resource(string $name): string
    {
        return $this->module() . "::$name";
    }

    /**
     * @param string $class below the module's namespace
     */
    public function get(string $class): object
    {
        return $this->modules->get($this->className($class));
    }

    public function create(string $class): object
    {
        return $this->modules->create($this->className($class));
    }

    private function className(string $class): string
    {
        return strtr($this->module(), '_', '\\') . "\\$class";
    }

    private function module(): string
    {
        return current(array_filter(self::MODULES, $this->modules->has(...)))
            ?: throw new LocalizedException(__('This needs the module %1.', implode(' or ', self::MODULES)));
    }
}
