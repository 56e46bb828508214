<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Email;

use Magento\Email\Model\ResourceModel\Template as TemplateResource;
use Magento\Email\Model\Template;
use Magento\Email\Model\Template\Filter;
use Magento\Email\Model\TemplateFactory;
use Magento\Framework\App\Area;
use Magento\Framework\App\State;
use Magento\Framework\Filter\SimpleDirective\ProcessorPool;
use Magento\Framework\Filter\Template\Tokenizer\ParameterFactory;
use Magento\Framework\ObjectManager\ConfigInterface;
use Magento\Framework\View\Element\BlockInterface;
use Magento\Store\Model\StoreManagerInterface;

/**
 * Finds what would keep a template from rendering. Magento would send an apology in its place, or the raw markup.
 *
 * This runs for a preview, before anyone has approved the text, so directives that run a class are never rendered.
 */
class Proofreader
{
    private const DIRECTIVE = '/{{(\/?)([a-z]*)(.*?)}}/si';
    private const PAIRED = ['if', 'depend', 'for'];
    private const SAFE_TO_RENDER = ['var', 'trans', 'store', 'media', 'view', 'config', 'protocol', 'customvar'];
    private const REQUIRED = [
        'template' => 'config_path',
        'layout' => 'handle',
        'css' => 'file',
        'inlinecss' => 'file',
    ];
    private const MARK = 'storehand-rendered';

    public function __construct(
        private readonly TemplateFactory $templates,
        private readonly TemplateResource $resource,
        private readonly Template\Config\Data $builtIn,
        private readonly Usages $usages,
        private readonly ProcessorPool $simpleDirectives,
        private readonly ParameterFactory $tokenizers,
        private readonly ConfigInterface $classes,
        private readonly StoreManagerInterface $stores,
        private readonly State $state,
    ) {
    }

    /**
     * @param int|null $id The record that the text is for.
     * @return string[]
     */
    public function problems(string $text, ?int $id): array
    {
        preg_match_all(self::DIRECTIVE, $text, $directives, PREG_SET_ORDER);
        $problems = $this->unpaired($directives);
        if (preg_match('/{{.{0,40}/su', (string) preg_replace(self::DIRECTIVE, '', $text), $open)) {
            $problems[] = "$open[0] has no closing braces";
        }
        $renderable = [];
        foreach ($directives as [$whole, $closes, $name, $rest]) {
            if ($problem = $closes ? null : $this->problemWith($name, $rest, $id)) {
                $problems[] = self::quoted($whole) . " $problem";
            } elseif (!$closes && in_array(strtolower($name), self::SAFE_TO_RENDER, true)) {
                $renderable[] = $whole;
            }
        }
        foreach ($this->failing(array_unique($renderable)) as $whole) {
            $problems[] = self::quoted($whole) . ' fails when it is rendered';
        }
        return array_unique($problems);
    }

    /**
     * @param string[][] $directives
     * @return string[]
     */
    private function unpaired(array $directives): array
    {
        $open = $problems = [];
        foreach ($directives as [$whole, $closes, $name]) {
            $name = strtolower($name);
            if ($name === 'else' && !isset($open['if'])) {
                $problems[] = '{{else}} is outside an {{if}}';
            } elseif (!in_array($name, self::PAIRED, true)) {
                continue;
            } elseif ($closes && array_key_last($open) !== $name) {
                $problems[] = "$whole closes nothing";
            } elseif ($closes) {
                unset($open[$name]);
            } elseif (isset($open[$name])) {
                $problems[] = self::quoted($whole) . " is inside another $name, which Magento cannot parse";
            } else {
                $open[$name] = self::quoted($whole) . ' is never closed with {{/' . $name . '}}';
            }
        }
        return [...$problems, ...array_values($open)];
    }

    private function problemWith(string $name, string $rest, ?int $id): ?string
    {
        $name = strtolower($name);
        if (preg_match('/{{/', $rest)) {
            return 'has no closing braces';
        }
        if (!in_array($name, [...self::PAIRED, 'else', 'template'], true) && !$this->isKnown($name)) {
            return 'is no directive that Magento knows';
        }
        if ($name === 'trans' && !preg_match(Filter::TRANS_DIRECTIVE_REGEX, $rest)) {
            return 'needs its text in matching quotes';
        }
        $parameters = $name === 'block' || isset(self::REQUIRED[$name]) ? $this->parameters($rest) : [];
        if (isset(self::REQUIRED[$name]) && empty($parameters[self::REQUIRED[$name]])) {
            return 'needs ' . self::REQUIRED[$name];
        }
        if ($name === 'block' && isset($parameters['class'])) {
            $class = $this->classes->getInstanceType(ltrim($parameters['class'], '\\'));
            $isBlock = preg_match('/^[\w\\\\]+$/D', $class) && is_a($class, BlockInterface::class, true);
            return $isBlock ? null : 'names no block';
        }
        return $name === 'template' ? $this->problemIncluding($parameters['config_path'], array_filter([$id])) : null;
    }

    /** @param int[] $including The records on the way here. */
    private function problemIncluding(string $path, array $including): ?string
    {
        $chosen = $this->usages->chosenAt($path);
        foreach ($chosen ?: [''] as $each) {
            if (in_array($each, array_map('strval', $including), true)) {
                return 'makes the template include itself';
            }
            $record = $this->templates->create();
            if (ctype_digit($each)) {
                $this->resource->load($record, $each);
            }
            if (!$record->getId() && !isset($this->builtIn->get()[$each])) {
                return 'names no setting that chooses a template';
            }
            preg_match_all(Filter::CONSTRUCTION_TEMPLATE_PATTERN, (string) $record->getTemplateText(), $found);
            foreach ($found[2] as $rest) {
                $inner = $this->parameters($rest)['config_path'] ?? '';
                if ($problem = $this->problemIncluding($inner, [...$including, (int) $each])) {
                    return $problem;
                }
            }
        }
        return null;
    }

    private function isKnown(string $name): bool
    {
        try {
            return method_exists($this->templates->create()->getTemplateFilter(), "{$name}Directive")
                || $this->simpleDirectives->get($name);
        } catch (\InvalidArgumentException) {
            return false;
        }
    }

    /** @return array<string, string> */
    private function parameters(string $text): array
    {
        $tokenizer = $this->tokenizers->create();
        $tokenizer->setString($text);
        return $tokenizer->tokenize();
    }

    /**
     * @param string[] $directives
     * @return string[]
     */
    private function failing(array $directives): array
    {
        if (!$directives || $this->renders(implode("\n", $directives))) {
            return [];
        }
        $halves = array_chunk($directives, (int) ceil(count($directives) / 2));
        return count($directives) === 1 ? $directives : ($this->failing($halves[0]) ?: $this->failing($halves[1]));
    }

    /** Magento swallows the error and replaces the whole text, mark and all. */
    private function renders(string $text): bool
    {
        $template = $this->templates->create();
        $template->setTemplateType(Template::TYPE_HTML)->setTemplateText($text . self::MARK);
        $template->emulateDesign($this->stores->getDefaultStoreView()->getId());
        try {
            $rendered = $this->state->emulateAreaCode(Area::AREA_FRONTEND, $template->getProcessedTemplate(...));
            return str_contains($rendered, self::MARK);
        } catch (\Throwable) {
            return false;
        } finally {
            $template->revertDesign();
        }
    }

    private static function quoted(string $directive): string
    {
        return mb_strimwidth($directive, 0, 100, '…');
    }
}
